"""Mistakes in an estimand that a host registers: in its declaration, and in its function."""

from collections.abc import Iterable

from sclang.diagnostics.diagnostic import Diagnostic, Span, error
from sclang.diagnostics.phrases import code_list, suggestion


def _declaration(span: Span, message: str, remedy: str) -> Diagnostic:
    return error("bad-estimand", span, message, remedy)


def not_one_estimand(span: Span) -> Diagnostic:
    message = "the text must declare exactly one estimand"
    return _declaration(span, message, "write `estimand NAME { with each_series }`")


def no_doc(span: Span, name: str) -> Diagnostic:
    message = f"`{name}` has no comment above it, and reports need one"
    return _declaration(span, message, "say what it measures, on a line that starts with `#`")


def name_taken(span: Span, name: str) -> Diagnostic:
    return _declaration(span, f"there is already an estimand `{name}`", "choose another name")


def reserved_argument(span: Span, name: str) -> Diagnostic:
    message = f"`{name}` already has a meaning, so an argument cannot have that name"
    return _declaration(span, message, "choose another name")


def unknown(span: Span, word: str, noun: str, known: Iterable[str]) -> Diagnostic:
    message = f"`{word}` is not among the {noun} that this declaration can have"
    return _declaration(span, message, suggestion(word, known, noun))


def misshapen(span: Span, what: str, example: str) -> Diagnostic:
    return _declaration(span, f"{what} cannot be written this way", f"write it as in `{example}`")


def no_view(span: Span, name: str, views: Iterable[str]) -> Diagnostic:
    remedy = f"add one of {code_list((f'with {view}' for view in views), 'or')}"
    return _declaration(span, f"`{name}` does not say which data its function takes", remedy)


def wrong_signature(span: Span, what: str, arguments: Iterable[str], reason: str) -> Diagnostic:
    remedy = f"define it as `def f({', '.join(['data', *arguments])})`"
    return _declaration(span, f"{what} does not fit the declaration: {reason}", remedy)


def raised(span: Span, name: str, about: str, problem: str, place: str) -> Diagnostic:
    return error(
        "estimand-failed",
        span,
        f"the function behind `{name}` failed on {about}{place}: {problem}",
        "correct the function; where the data allow no estimate, it should raise `sclang.Refused`",
    )


def bad_answer(span: Span, name: str, about: str, fault: str, remedy: str) -> Diagnostic:
    return error(
        "estimand-failed", span, f"for {about}, the function behind `{name}` {fault}", remedy
    )


def not_portable(span: Span, name: str, reason: str) -> Diagnostic:
    return error(
        "estimand-failed",
        span,
        f"the functions behind `{name}` cannot be sent to other processes: {reason}",
        "define them with `def` at the top level of a module, or run without the executor",
    )
