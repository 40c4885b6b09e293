"""Answers an editor's requests. Positions are converted here and nowhere else."""

import asyncio
from collections.abc import Iterable
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from sclang.api import draft
from sclang.authoring.formatting import format_spec
from sclang.authoring.server import completion, lookup
from sclang.authoring.server.outline import Outline
from sclang.diagnostics import Diagnostic, SpecError
from sclang.diagnostics.phrases import where_in_data
from sclang.files import plain_lines

PAUSE_IN_TYPING = 0.15

# Hovering asks about the same text again and again.
_outline = lru_cache(maxsize=1)(Outline)

_ITEM_KINDS = {
    "statement": lsp.CompletionItemKind.Keyword,
    "estimand": lsp.CompletionItemKind.Function,
    "argument": lsp.CompletionItemKind.Property,
    "role": lsp.CompletionItemKind.Property,
    "column": lsp.CompletionItemKind.Field,
    "label": lsp.CompletionItemKind.Value,
    "word": lsp.CompletionItemKind.EnumMember,
}


def create_server() -> LanguageServer:
    server = LanguageServer(
        "sclang", version("sclang"), text_document_sync_kind=lsp.TextDocumentSyncKind.Full
    )
    for event in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_SAVE):
        server.feature(event)(lambda ls, params: _publish(ls, params.text_document.uri))
    server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(lsp.TEXT_DOCUMENT_FORMATTING)(_format)
    triggers = lsp.CompletionOptions(trigger_characters=list('(."`'))
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION, triggers)(_complete)
    return server


class _Spec:
    """An open document, with lines that end as the parser's do."""

    def __init__(self, document: TextDocument) -> None:
        self.path, self.text = Path(document.path), plain_lines(document.source)
        self._lines, self._codec = self.text.split("\n"), document.position_codec

    def outline_at(self, position: lsp.Position) -> tuple[Outline, int]:
        own = self._codec.position_from_client_units(self._lines, position)
        offset = sum(len(line) + 1 for line in self._lines[: own.line]) + own.character
        return _outline(self.text, self.path), min(offset, len(self.text))

    def position(self, line: int, column: int | None) -> lsp.Position:
        """No column means the end of the line."""
        return lsp.Position(line, self._codec.client_num_units(self._lines[line][:column]))

    def range_of(self, found: Diagnostic) -> lsp.Range:
        if found.file != str(self.path) or not found.line:
            return lsp.Range(self.position(0, 0), self.position(0, None))
        start, end = (found.column or 1) - 1, found.end_column and found.end_column - 1
        return lsp.Range(self.position(found.line - 1, start), self.position(found.line - 1, end))


def _spec(ls: LanguageServer, uri: str) -> _Spec:
    return _Spec(ls.workspace.get_text_document(uri))


def _publish(ls: LanguageServer, uri: str, with_data: bool = True) -> None:
    spec = _spec(ls, uri)
    program = draft(spec.text, spec.path)
    found = program.check() if with_data else program.diagnostics
    _send(ls, uri, (_diagnostic(own, spec) for own in found))


def _send(ls: LanguageServer, uri: str, found: Iterable[lsp.Diagnostic]) -> None:
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, list(found)))


def _diagnostic(found: Diagnostic, spec: _Spec) -> lsp.Diagnostic:
    elsewhere = found.file != str(spec.path) and found.line
    lines = [f"{found.file}, line {found.line}: " * bool(elsewhere) + found.message]
    lines += [f"data: {where_in_data(found.data)}"] if found.data else []
    return lsp.Diagnostic(
        range=spec.range_of(found),
        message="\n".join([*lines, f"help: {found.help}"]),
        severity=lsp.DiagnosticSeverity[
            "Information" if found.code == "data-note" else found.severity.title()
        ],
        code=found.code,
        source="sclang",
    )


async def _changed(ls: LanguageServer, params: lsp.DidChangeTextDocumentParams) -> None:
    """The data may be large, so they are checked on opening and saving only."""
    uri = params.text_document.uri
    await asyncio.sleep(PAUSE_IN_TYPING)
    if ls.workspace.get_text_document(uri).version == params.text_document.version:
        _publish(ls, uri, with_data=False)


def _closed(ls: LanguageServer, params: lsp.DidCloseTextDocumentParams) -> None:
    _send(ls, params.text_document.uri, ())


def _hover(ls: LanguageServer, params: lsp.HoverParams) -> lsp.Hover | None:
    text = lookup.describe(*_spec(ls, params.text_document.uri).outline_at(params.position))
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text)) if text else None


def _definition(ls: LanguageServer, params: lsp.DefinitionParams) -> lsp.Location | None:
    target = lookup.locate(*_spec(ls, params.text_document.uri).outline_at(params.position))
    if target is None:
        return None
    uri, place = target.path.absolute().as_uri(), lsp.Position(target.line, 0)
    if target.column:
        place = _spec(ls, uri).position(target.line, target.column)
    return lsp.Location(uri, lsp.Range(place, place))


def _complete(ls: LanguageServer, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    spec = _spec(ls, params.text_document.uri)
    outline, offset = spec.outline_at(params.position)
    cursor = completion.cursor_at(outline, offset)
    start, end = (len(spec.text[:at].rpartition("\n")[2]) for at in (cursor.start, offset))
    # Editors add the closing quote as the opening one is typed.
    end += spec.text[cursor.start : offset + 1].endswith(('"', "`")) and cursor.start < offset
    typed = lsp.Range(*(spec.position(params.position.line, at) for at in (start, end)))
    return [
        lsp.CompletionItem(
            label=choice.text.removesuffix(" = "),
            kind=_ITEM_KINDS.get(choice.kind, lsp.CompletionItemKind.Variable),
            detail=choice.kind,
            documentation=choice.doc or None,
            text_edit=lsp.TextEdit(typed, choice.text),
        )
        for choice in completion.choices(cursor)
    ]


def _format(ls: LanguageServer, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    spec = _spec(ls, params.text_document.uri)
    try:
        formatted = format_spec(spec.text, str(spec.path))
    except SpecError:
        return None
    whole = lsp.Range(spec.position(0, 0), spec.position(spec.text.count("\n"), None))
    return [lsp.TextEdit(whole, formatted)] * (formatted != spec.text)
