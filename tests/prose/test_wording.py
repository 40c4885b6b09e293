"""The library's wording is complete, and mentions only what exists."""

import re
import tomllib

import pytest

from sclang.identification.rules import FUNCTIONS
from sclang.prose import templates
from sclang.prose.figures import Figures
from sclang.prose.scenes import Facts
from sclang.prose.wording import argument_doc, bibliography, citations, wording
from sclang.syntax import tree
from sclang.vocabulary import library
from tests.running import ROOT

FILES = {
    path: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((ROOT / "stdlib").glob("*.toml"))
    if path.stem != "references"
}
NEEDED = {
    "estimand": {"name", "estimates", "equation", "identified", "finding", "methods"},
    "design": {"methods", "rests_on"},
    "recording": {"words"},
    "scheme": {"rests_on"},
    "term": {"words", "varying"},
    "errors": {"words", "legend"},
}
OPTIONAL = {"rests_on", "measure", "modelled", "subject", "arguments"}
FLAGS = {"contrast", "tests", "by_term", "of_study"}
FACTS = {"study", "design", "recording", "scheme", "improvement", "A", "B", "true", "false", "none"}


def passages(kind, name):
    own = wording(kind, name)
    return {key: list(templates.lines(own, key)) for key in own if isinstance(own[key], str)}


def nodes(written):
    yield written
    if isinstance(written, tree.Call):
        parts = [argument.value for argument in written.arguments]
    else:
        parts = [written.owner] if isinstance(written, tree.Member) else []
        parts += [*getattr(written, "operands", ()), *getattr(written, "items", ())]
    for part in parts:
        yield from nodes(part)


@pytest.mark.parametrize("kind", NEEDED)
def test_every_word_has_its_wording(kind):
    lacking = {name: NEEDED[kind] - wording(kind, name).keys() for name in library.names(kind)}
    assert {name: own for name, own in lacking.items() if own} == {}, "see stdlib/options.toml"


def test_a_claim_with_a_limit_or_an_argument_has_words():
    claims = [library.word("claim", name) for name in library.names("claim")]
    varied = [own.name for own in claims if own.parameters or own.every("limit")]
    assert [name for name in varied if "words" not in wording("claim", name)] == []


def test_every_argument_is_explained():
    kinds = {kind for kind, _ in library.sources()} - {"model", "options"}
    words = [library.word(kind, name) for kind in kinds for name in library.names(kind)]
    words.append(library.word("options", "schedule"))
    arguments = [(word.kind, word.name, name) for word in words for name in word.parameters]
    assert [own for own in arguments if not argument_doc(*own)] == []


def test_wording_stands_beside_its_declaration():
    for path, table in FILES.items():
        for kind in table.keys() - {"shared", "arguments"}:
            for name, own in table[kind].items():
                assert library.sources()[kind, name].file == f"stdlib/{path.stem}.sc"
                if kind == "estimand":
                    assert own.keys() <= NEEDED[kind] | OPTIONAL | FLAGS, name
                    assert own.get("arguments", {}).keys() <= set(
                        library.word(kind, name).parameters
                    )


@pytest.mark.parametrize("kind", ["estimand", "design", "recording", "scheme"])
def test_passages_mention_only_what_exists(kind):
    """A misspelt name would stand for itself, and so make a condition true."""
    for name in library.names(kind):
        word = library.word(kind, name)
        known = FACTS | ({*word.parameters, *word.lets} if kind == "estimand" else set())
        for field, lines in passages(kind, name).items():
            speakers = (Facts, Figures) if field in ("finding", "measure") else (Facts,)
            functions = {"if", *FUNCTIONS, *(own for s in speakers for own in dir(s))}
            written = [gap for line in lines for gap in templates.GAP.findall(line.text)]
            written += [line.condition for line in lines if line.condition not in ("", "else")]
            for node in (n for text in written for n in nodes(templates.expression(text))):
                if isinstance(node, tree.Name):
                    assert node.text in known, (name, field)
                elif isinstance(node, tree.Call):
                    assert node.name.text in functions, (name, field)


def test_each_citation_has_its_reference_and_each_reference_is_cited():
    cited = set()
    for kind in ("estimand", "design"):
        for name in library.names(kind):
            for line in passages(kind, name)["methods"]:
                found = citations(line.text)
                assert len(found) == len(re.findall(r"\b(?:19|20)\d\d\b", line.text)), line
                cited.update(found)
    assert cited == set(bibliography())


def test_each_reference_has_the_authors_and_the_year_that_cite_it():
    for key, reference in bibliography().items():
        authors, _, year = key.rpartition(", ")
        names = re.findall(r"[A-Z]\w+", authors)
        before, found, _ = reference.partition(f"({year}).")
        assert found and before.startswith(names[0]) and all(own in before for own in names), key
