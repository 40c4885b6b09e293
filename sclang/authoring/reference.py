"""The reference page of every word: `python -m sclang.authoring.reference docs/vocabulary.md`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from sclang.authoring import glossary
from sclang.diagnostics.phrases import code_list
from sclang.prose.wording import argument_doc, bibliography
from sclang.syntax.explaining import EXAMPLES
from sclang.vocabulary import library

INTRODUCTION = """# Vocabulary

Every word of the language. `sclang explain NAME` prints the same for one word, and also explains
the code of any message. This page is generated from `stdlib/`: after a change there, run
`python -m sclang.authoring.reference docs/vocabulary.md`."""

# An argument's name, what it is for, and what it takes.
type Argument = tuple[str, str, str]


def page() -> str:
    links = (f"[{head}](#{head.lower().replace(' ', '-')})" for head in _headings())
    parts = [INTRODUCTION, " · ".join(links)]
    shared = _shared()
    for kind, heading in glossary.KINDS.items():
        parts += [f"## {heading}", *_section(kind, shared)]
    rows = ((f"`{name}`", code_list(own, most=60), *said) for (name, *said), own in shared.items())
    parts += ["## Shared arguments", _table(("Argument", "Of", "Meaning", "Takes"), rows)]
    parts += ["## Sources", "\n".join(f"- {work}" for work in bibliography().values())]
    return "\n\n".join(parts) + "\n"


def _headings() -> list[str]:
    return [*glossary.KINDS.values(), "Shared arguments", "Sources"]


def _words(kind: str) -> list[library.Word]:
    if kind == "model":
        return []
    if kind == "statement":
        return [library.word("options", "schedule")]
    return [library.word(kind, name) for name in library.names(kind)]


def _arguments(word: library.Word) -> list[Argument]:
    return [
        (name, argument_doc(word.kind, word.name, name), glossary.describe_parameter(parameter))
        for name, parameter in word.parameters.items()
    ]


def _shared() -> dict[Argument, list[str]]:
    """The arguments that several words take in just the same way, and those words."""
    takers: dict[Argument, list[str]] = {}
    for word in (*_words(kind) for kind in glossary.KINDS):
        for argument in _arguments(word):
            takers.setdefault(argument, []).append(word.name)
    return {argument: names for argument, names in sorted(takers.items()) if len(names) > 1}


def _section(kind: str, shared: dict[Argument, list[str]]) -> Iterator[str]:
    if kind == "statement":
        rows = ((f"`{n}`", doc, f"`{EXAMPLES[n]}`") for n, doc in glossary.STATEMENTS.items())
        yield _table(("Word", "Meaning", "Example"), rows)
        yield from ("`schedule` has these entries.", _facts(_words(kind)[0], shared))
    elif kind in ("role", "model"):
        entries = (glossary.word_entry(kind, name) for name in library.names(kind))
        if kind == "role":
            yield _table(("Word", "Meaning"), ((f"`{own.name}`", own.doc) for own in entries))
        else:
            rows = ((f"`{own.name}`", own.doc, _clauses(own.usage)) for own in entries)
            yield _table(("Word", "Meaning", "Definition"), rows)
    else:
        first_with: dict[str, str] = {}
        for word in _words(kind):
            doc = f"**`{word.name}`**: {library.sources()[kind, word.name].doc}"
            facts = _facts(word, shared)
            if (first := first_with.setdefault(facts, word.name)) != word.name and facts:
                doc, facts = f"{doc} Otherwise as `{first}`.", ""
            yield from filter(None, [doc, facts])


def _facts(word: library.Word, shared: dict[Argument, list[str]]) -> str:
    arguments = _arguments(word)
    lines = [f"`{a[0]}`: {a[1]} Takes {a[2]}." for a in arguments if a not in shared]
    if common := [own[0] for own in arguments if own in shared]:
        lines.append(f"[Shared](#shared-arguments): {code_list(common, most=60)}")
    lines += [f"{heading}: {text}" for heading, text in glossary.word_facts(word)]
    return "\n".join(f"- {line}" for line in lines)


def _clauses(definition: str) -> str:
    body = definition.partition("{")[2].strip(" \n}")
    return f"`{'; '.join(line.strip() for line in body.splitlines())}`"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(page(), encoding="utf-8", newline="\n")
