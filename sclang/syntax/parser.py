"""Text to statements, or to every syntax error in it."""

import re

from lark import UnexpectedInput, UnexpectedToken

from sclang.diagnostics import Diagnostic, Span, SpecError, syntax
from sclang.syntax import tree
from sclang.syntax.building import TreeBuilder
from sclang.syntax.explaining import explain
from sclang.syntax.grammar import lark_parser

MOST_CHARACTERS = 2_000_000
DEEPEST = 100
MOST_SYNTAX_ERRORS = 20

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PUNCTUATION = re.compile(r'"[^"\n]*"|`[^`\n]*`|#.*|[][(){};\n]')


def parse(text: str, file: str) -> tuple[tree.Statement, ...]:
    if len(text) > MOST_CHARACTERS:
        limit = f"{MOST_CHARACTERS:,} characters"
        raise SpecError(syntax.past_limit(Span(file), "the spec", limit, "split it, with `use`"))
    found: list[Diagnostic] = []
    written = text
    while len(found) < MOST_SYNTAX_ERRORS:
        try:
            parsed = lark_parser().parse(text)
        except UnexpectedInput as problem:
            at_end = isinstance(problem, UnexpectedToken) and problem.token.type == "$END"
            position = len(text) if at_end else problem.pos_in_stream or 0
            if curly := _curly_closing_quote(text, position):
                found.append(syntax.stray_character(_span_at(text, curly, file), text[curly]))
                text = f'{text[:curly]}"{text[curly + 1 :]}'
                continue
            start, end, opener = _statement_around(text, position)
            if opener is None:
                found.append(explain(problem, text, start, position, file))
            else:
                span = _span_at(text, opener, file)
                found.append(syntax.unclosed(span, text[opener], _CLOSERS[text[opener]]))
            if at_end or not text[start:end].strip():
                break
            text = text[:start] + re.sub(r"[^\n]", " ", text[start:end]) + text[end:]
        else:
            if found:
                break
            statements = TreeBuilder(file).transform(parsed)
            _refuse_deep_nesting(statements, file)
            return statements
    raise SpecError(*(diagnostic.quoting({file: written}) for diagnostic in found))


def _curly_closing_quote(text: str, position: int) -> int | None:
    """Word curls the quote that is retyped, and the text then runs on past its end."""
    start = text.rfind("\n", 0, position) + 1
    line = text[start:].partition("\n")[0]
    match = re.search('"[^"\u201c\u201d]*[\u201c\u201d]', line)
    return start + match.end() - 1 if match and line.count('"') % 2 else None


def _statement_around(text: str, position: int) -> tuple[int, int, int | None]:
    """The extent of the statement that holds `position`, so that parsing can go on without it.

    The third value is the place of a bracket that is open there and is never closed.
    """
    start = 0
    opened: list[int] = []
    marks = [(m.start(), m[0]) for m in _PUNCTUATION.finditer(text) if len(m[0]) == 1]
    for at, mark in (pair for pair in marks if pair[0] < position):
        if mark in _CLOSERS:
            opened.append(at)
        elif opened and mark == _CLOSERS[text[opened[-1]]]:
            opened.pop()
        if mark in "{;\n" and not (opened and text[opened[-1]] in "(["):
            start = at + 1
    if position == len(text):
        return start, position, opened[-1] if opened else None
    pending: list[int] = []
    for at, mark in (pair for pair in marks if pair[0] >= start):
        if pending and text[pending[-1]] in "([" and mark in "{};":
            line_end = text.find("\n", pending[-1], at)
            end = at if line_end < 0 else line_end
            return start, end, pending[-1] if pending[-1] < position else None
        if mark in _CLOSERS:
            pending.append(at)
        elif pending and mark == _CLOSERS[text[pending[-1]]]:
            pending.pop()
        elif not pending and at >= position and mark in "};\n":
            return start, at if text[start:at].strip() else at + 1, None
    return start, len(text), None


def _span_at(text: str, position: int, file: str) -> Span:
    column = position - text.rfind("\n", 0, position)
    return Span(file, text.count("\n", 0, position) + 1, column, column + 1)


def _refuse_deep_nesting(statements: tuple[tree.Statement, ...], file: str) -> None:
    """Later stages recurse over expressions."""
    pending: list[tuple[object, int]] = [(statements, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > DEEPEST:
            span = getattr(node, "span", Span(file))
            limit, remedy = f"{DEEPEST} operations deep", "write it more simply"
            raise SpecError(syntax.past_limit(span, "this expression", limit, remedy))
        if isinstance(node, tuple):
            pending.extend((part, depth + hasattr(part, "span")) for part in node)
