"""What the name under the cursor means, and where it is defined."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from sclang.authoring import glossary
from sclang.authoring.server.outline import Definition, Outline, Phrase, Piece
from sclang.vocabulary import library


class Target(NamedTuple):
    """`line` and `column` count characters from 0."""

    path: Path
    line: int = 0
    column: int = 0


def describe(outline: Outline, offset: int) -> str | None:
    """In Markdown."""
    phrase = outline.phrase_at(offset)
    if (piece := _piece_at(phrase, offset)) is None:
        return None
    callee = library_word(phrase.callee or (phrase.outer.keyword if phrase.outer else ""))
    parameter = callee and callee.parameters.get(piece.text)
    if parameter and _neighbours(phrase, piece) == ([], "="):
        return f"`{piece.text}`: {glossary.describe_parameter(parameter)}"
    if own := _definition(outline, phrase, piece):
        return f"```sclang\n{own.source}\n```"
    entries = _entries(phrase, piece)
    return "\n\n---\n\n".join(entry.to_markdown() for entry in entries) or None


def locate(outline: Outline, offset: int) -> Target | None:
    phrase = outline.phrase_at(offset)
    if (piece := _piece_at(phrase, offset)) is None:
        return None
    if piece.text.startswith('"'):
        path = outline.file_of(phrase)
        return Target(path) if path else None
    if own := _definition(outline, phrase, piece):
        before = own.outline.text[: own.name.start]
        return Target(own.outline.path, before.count("\n"), len(before.rpartition("\n")[2]))
    for entry in _entries(phrase, piece):
        if source := library.sources().get((entry.kind, entry.name)):
            line = source.line + source.text.count("\n#") + source.text.startswith("#")
            return Target(Path(str(files("sclang") / source.file)), line, len(entry.kind) + 1)
    return None


def library_word(name: str) -> library.Word | None:
    kinds = [kind for kind, found in library.sources() if found == name and kind != "model"]
    words = [library.word(kind, name) for kind in kinds]
    return next((word for word in words if word.parameters), None)


def _piece_at(phrase: Phrase, offset: int) -> Piece | None:
    found = [piece for piece in phrase.pieces if piece.start <= offset <= piece.end]
    return next((piece for piece in found if piece.text[0].isalpha() or len(piece.text) > 1), None)


def _neighbours(phrase: Phrase, piece: Piece) -> tuple[list[str], str]:
    at, words = phrase.pieces.index(piece), [*phrase.words(), ""]
    return words[:at], words[at + 1]


def _names_column(phrase: Phrase, piece: Piece) -> bool:
    before, _ = _neighbours(phrase, piece)
    return bool(phrase.within("data")) and bool(before or phrase.opener != "{")


def _definition(outline: Outline, phrase: Phrase, piece: Piece) -> Definition | None:
    before, after = _neighbours(phrase, piece)
    if after == "(" or (not before and phrase.opener in ("{", "")):
        return None
    found = list(outline.definitions(phrase.study))
    if before[-1:] == ["."] and len(before) > 1:
        owners = [own for own in found if own.kind == "study" and own.name.text == before[-2]]
        found = [*own.outline.definitions(own.phrase) for own in owners]
    elif _names_column(phrase, piece):
        found = [own for own in found if own.kind == "let"]
    found = [own for own in found if own.name.text == piece.text]
    # A result may share its model's name, but never refers to itself.
    statement = phrase
    while statement.outer and statement.opener != "{":
        statement = statement.outer
    return min(
        found, key=lambda own: (own.phrase is statement) != (own.name is piece), default=None
    )


def _entries(phrase: Phrase, piece: Piece) -> list[glossary.Entry]:
    before, after = _neighbours(phrase, piece)
    if _names_column(phrase, piece):
        return []
    found = glossary.entries(piece.text)
    if phrase.within("data") and after == "=":
        return [entry for entry in found if entry.kind == "role"]
    wanted = glossary.KINDS_AFTER.get(before[-1]) if before else "statement"
    return [entry for entry in found if entry.kind == wanted] or found
