"""What could be typed at the cursor."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from sclang import ir
from sclang.authoring import glossary
from sclang.authoring.glossary import KINDS_AFTER
from sclang.authoring.server.lookup import library_word
from sclang.authoring.server.outline import Outline, Phrase
from sclang.diagnostics import SpecError
from sclang.ir.spelling import spell
from sclang.syntax.grammar import STATEMENT_TERMINALS, words_of
from sclang.vocabulary import library
from sclang.vocabulary.types import Type, read_type
lazy from sclang.authoring.peeking import labels_of, peek, spell_label
lazy from sclang.tables.table import Table

MOST_LABELS = 200
_LABELLED_ROLES = {"phases": "phase", "groups": "group", "periods": "period"}


class Choice(NamedTuple):
    text: str
    kind: str
    doc: str = ""


class Cursor(NamedTuple):
    """`words` come before the one that is being typed, which began at `start`."""

    outline: Outline
    phrase: Phrase
    words: list[str]
    start: int


def cursor_at(outline: Outline, offset: int) -> Cursor:
    phrase = outline.phrase_at(offset)
    typed = [p for p in phrase.pieces if p.start < offset <= p.end and _is_wordlike(p.text)]
    start = typed[0].start if typed else offset
    return Cursor(outline, phrase, phrase.words(before=start + 1), start)


def choices(cursor: Cursor) -> list[Choice]:
    line = cursor.outline.text[: cursor.start].rpartition("\n")[2]
    if "#" in line and line.partition("#")[0].count('"') % 2 == 0:
        return []
    return list({choice.text: choice for choice in _choices(cursor)}.values())


def _is_wordlike(text: str) -> bool:
    return text[0].isalnum() or text[0] in '_"`'


def _choices(cursor: Cursor) -> Iterable[Choice]:
    phrase, words = cursor.phrase, cursor.words
    outer = phrase.outer
    if outer and phrase.opener == "[":
        words = outer.words(before=phrase.start) + words
        return _choices(cursor._replace(phrase=outer, words=words))
    if phrase.within("data") and (words or phrase.opener == "("):
        return _columns(cursor)
    if phrase.opener == "(":
        return _arguments(cursor, library_word(phrase.callee))
    if outer is None:
        return [] if words else _statements(words_of("BLOCK", "_USE", "_LET", "_MODEL", "_ASSUME"))
    if outer is phrase.study:
        return _in_statement(cursor) if words else _study_statements(cursor)
    return _in_entry(cursor, outer.keyword)


def _study_statements(cursor: Cursor) -> Iterator[Choice]:
    design = _design(cursor)
    own = design.words("statements") if design else words_of("SETTING", "TABLE")
    terminals = set(STATEMENT_TERMINALS) - {"BLOCK", "CLAUSE", "_USE", "SETTING", "TABLE"}
    return _statements(["design", *own, *words_of(*sorted(terminals))])


def _in_statement(cursor: Cursor) -> Iterable[Choice]:
    words = cursor.words
    if words[-1] == "by":
        return _columns(cursor)
    if words == ["improvement"]:
        return _plain(("increase", "decrease"))
    if len(words) == 1 and words[0] in KINDS_AFTER:
        return _words(KINDS_AFTER[words[0]])
    if words[0] not in words_of("RESULT") or len(words) < 3:
        return []
    if "over" in words[3:]:
        return [*_defined(cursor, "let", "model", "assume"), *_words("model")]
    if "given" in words[3:]:
        return [*_defined(cursor, "assume"), *_words("claim"), *_statements(["over"])]
    if words[-1] in "=.":
        return _of_type(cursor, Type("result"))
    return _statements(["given", "over"])


def _in_entry(cursor: Cursor, keyword: str) -> Iterable[Choice]:
    words = cursor.words
    if keyword == "data":
        design = _design(cursor) or library.word("options", "synthesis")
        roles = design.words("roles") + design.words("optional")
        return [*(c for c in _words("role") if c.text in roles), *_statements(["where"])]
    if keyword in ir.LABELLINGS:
        sides = (*ir.LABELLINGS[keyword], "ignore")
        return _labels(cursor, _LABELLED_ROLES[keyword]) if words else _plain(sides)
    if keyword == "model":
        return _in_model(cursor)
    if keyword in KINDS_AFTER:
        return _words(KINDS_AFTER[keyword]) if words else []
    if keyword == "times":
        return [] if words else _plain(("A", "B"))
    if keyword == "population":
        return _words("distribution" if words else "term")
    return _words("claim") if keyword == "assume" else _arguments(cursor, library_word(keyword))


def _in_model(cursor: Cursor) -> Iterable[Choice]:
    if not cursor.words:
        return _statements(words_of("CLAUSE"))
    if cursor.words[-1] == "by":
        return _plain(("case", "series", "cluster"))
    return _words("errors") if cursor.words[0] == "errors" else [*_words("term"), *_columns(cursor)]


def _arguments(cursor: Cursor, word: library.Word | None) -> Iterator[Choice]:
    if word is None:
        return
    if cursor.words[1:2] == ["="]:
        if parameter := word.parameters.get(cursor.words[0]):
            yield from _of_type(cursor, read_type(parameter.type))
        return
    first = read_type(next(iter(word.parameters.values())).type)
    if first.name in ("model", "result"):
        yield from _of_type(cursor, first)
    if not cursor.words:
        for name, parameter in word.parameters.items():
            yield Choice(f"{name} = ", "argument", glossary.describe_parameter(parameter))


def _of_type(cursor: Cursor, type_: Type) -> Iterable[Choice]:
    if type_.name in ("one_of", "flag"):
        return _plain(type_.choices or ("true", "false"))
    if type_.name == "column":
        return _columns(cursor)
    if type_.name != "result":
        return [*_defined(cursor, type_.name, "let"), *_words(type_.name)]
    if cursor.words[-1:] == ["."]:
        studies = [own for own in cursor.outline.definitions(None) if own.kind == "study"]
        return [
            Choice(result.name.text, "result", result.source)
            for study in studies
            if [study.name.text] == cursor.words[-2:-1]
            for result in study.outline.definitions(study.phrase)
            if result.kind == "result"
        ]
    design = _design(cursor)
    suited = [
        choice
        for choice in _words("estimand")
        if not (designs := library.word("estimand", choice.text).words("designs"))
        or (design and design.name in designs)
    ]
    return [*_defined(cursor, "result", "study"), *suited]


def _plain(words: Iterable[str]) -> Iterator[Choice]:
    return (Choice(word, "word") for word in words)


def _statements(keywords: Iterable[str]) -> Iterator[Choice]:
    return (Choice(keyword, "statement", glossary.STATEMENTS[keyword]) for keyword in keywords)


def _words(kind: str) -> Iterator[Choice]:
    return (Choice(name, kind, library.sources()[kind, name].doc) for name in library.names(kind))


def _defined(cursor: Cursor, *kinds: str) -> Iterator[Choice]:
    for own in cursor.outline.definitions(cursor.phrase.study):
        if own.kind in kinds and own.phrase is not cursor.phrase:
            yield Choice(own.name.text, own.kind, "" if own.kind == "study" else own.source)


def _statement(cursor: Cursor, keyword: str) -> Phrase | None:
    parts = cursor.outline.parts(cursor.phrase.study)
    return next((part for part in parts if part.keyword == keyword), None)


def _design(cursor: Cursor) -> library.Word | None:
    name = "".join(found.words()[1:2]) if (found := _statement(cursor, "design")) else ""
    return library.word("design", name) if library.declares("design", name) else None


def _roles(cursor: Cursor) -> dict[str, str]:
    data = _statement(cursor, "data")
    entries = [entry.words() for entry in cursor.outline.parts(data)] if data else []
    return {words[0]: words[2].strip("`") for words in entries if len(words) == 3}


def _table(cursor: Cursor) -> Table | None:
    if (data := _statement(cursor, "data")) and (path := cursor.outline.file_of(data)):
        with suppress(SpecError):  # The diagnostics report it.
            return peek(path, _roles(cursor).values())
    return None


def _columns(cursor: Cursor) -> list[Choice]:
    header = table.header if (table := _table(cursor)) else ()
    return [Choice(spell(ir.Column(name=name)), "column") for name in header if name]


def _labels(cursor: Cursor, role: str) -> list[Choice]:
    table, column = _table(cursor), _roles(cursor).get(role, "")
    found = labels_of(table, column) if table and column in table.header else []
    return [Choice(spell_label(label), "label") for label in found[:MOST_LABELS]]
