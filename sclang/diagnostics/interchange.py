"""Mistakes in a program or in results that come as JSON."""

import json

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, Span, error
from sclang.diagnostics.phrases import counted

_LONGEST = 120
_FAULTS = {
    "missing": "is missing",
    "missing_argument": "is missing",
    "extra_forbidden": "is not a field that belongs there",
    "unexpected_keyword_argument": "is not a field that belongs there",
    "union_tag_not_found": 'needs a `node` that says what it is, such as "column" or "call"',
    "bool_type": "is not of a type that belongs there",
}


def unreadable(path: str, reason: str) -> Diagnostic:
    message = f"cannot read {path}: {reason}"
    return error("unreadable-json", Span(path), message, "check the name and the folder")


def not_json(span: Span, reason: str) -> Diagnostic:
    message = f"this is not sound JSON: {reason[0].lower()}{reason[1:].removesuffix(' at')}"
    return error("bad-json", span, message, "write it again with the tool that made it")


def repeated_field(span: Span, key: str) -> Diagnostic:
    message = f"one object has the field {_shown(key)} twice"
    return error("bad-json", span, message, "keep the one that is meant")


def newer_format(span: Span, number: int, newest: int) -> Diagnostic:
    return error(
        "newer-format",
        span,
        f"this is in format {number}, from a newer sclang; this one reads up to format {newest}",
        "upgrade sclang",
    )


def other_kind(span: Span, wanted: str, found: str, opener: str) -> Diagnostic:
    return error("bad-json", span, f"this holds {found}, not {wanted}", f"open it with `{opener}`")


def no_format(span: Span, noun: str, key: str, newest: int) -> Diagnostic:
    return error(
        "bad-json",
        span,
        f"this JSON does not hold {noun} of sclang's",
        f'it must be one object, which starts {{"format": {newest}, "{key}": [',
    )


def misshapen(span: Span, path: str, kind: str, detail: str) -> Diagnostic:
    fault = _FAULTS.get(kind, f"is wrong: {detail[0].lower()}{_short(detail[1:], 300)}")
    return error(
        "bad-json",
        span,
        f"`{_short(path)}` {fault}" if path else f"the JSON {fault}",
        "correct it, or write the file again with the tool that made it",
    )


def unwritable(text: str, what: str, remedy: str) -> Diagnostic:
    return error("bad-json", NOWHERE, f"{_shown(text)} cannot be {what}", remedy)


def misplaced(node: str) -> Diagnostic:
    remedy = {
        "choice": "only `recording`, `improvement` and `assignment` can depend on a column",
        "formula": 'put it inside a "model", which has a name',
        "assumption": "give it at least one claim",
    }.get(node, "give the value, or leave the entry out")
    return error("bad-json", NOWHERE, f"a value is needed where the JSON has this {node}", remedy)


def unknown_operator(operator: str, operands: int) -> Diagnostic:
    return error(
        "bad-json",
        NOWHERE,
        f"there is no operator {_shown(operator)} that takes {counted(operands, 'operand')}",
        "use an operator or a column function of the language, such as `+`, `<=` or `round`",
    )


def two_values(name: str) -> Diagnostic:
    message = f"the constant `{name}` is swept, but has two values in one study"
    return error("bad-json", NOWHERE, message, "give each value a name of its own")


def disagrees(span: Span, path: str, reading: str | None) -> Diagnostic:
    outcome = f"makes it {_short(reading)}" if reading else "has no place for it"
    return error(
        "bad-json",
        span,
        f"`{_short(path)}` does not fit the rest of the program, which {outcome}",
        "correct it, or leave it out if the checker fills it in; in a study a name has one meaning",
    )


def _shown(text: str) -> str:
    return json.dumps(_short(text), ensure_ascii=False)


def _short(text: str, most: int = _LONGEST) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
