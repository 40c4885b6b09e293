"""Mistakes with names and statements."""

from collections.abc import Iterable, Sequence

from sclang.diagnostics.diagnostic import Diagnostic, Span, error, warning
from sclang.diagnostics.phrases import code_list, suggestion


def unknown(span: Span, name: str, noun: str, known: Iterable[str]) -> Diagnostic:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return error(
        "unknown-name", span, f"there is no {noun} called `{name}`", suggestion(name, known, plural)
    )


def repeated(span: Span, what: str, first: Span) -> Diagnostic:
    where = f"on line {first.line}" + (f" of {first.file}" if first.file != span.file else "")
    return error(
        "repeated", span, f"{what} is given twice, first {where}", "remove or rename one of the two"
    )


def ambiguous(span: Span, name: str, files: Sequence[str]) -> Diagnostic:
    return error(
        "ambiguous-name",
        span,
        f"`{name}` is defined in more than one used file: {code_list(files)}",
        "rename one of them, or define it in this file",
    )


def cycle(span: Span, chain: Sequence[str]) -> Diagnostic:
    return error(
        "cycle",
        span,
        f"`{chain[0]}` depends on itself: {' -> '.join([*chain, chain[0]])}",
        "define one of them without the others",
    )


def unused(span: Span, keyword: str, name: str) -> Diagnostic:
    use = {"assume": f"add `given {name}` to a result"}.get(keyword, "use it in a result")
    return warning(
        "unused", span, f"`{keyword} {name}` has no effect: nothing uses it", f"{use}, or delete it"
    )


def missing_statement(span: Span, needer: str, keyword: str, example: str) -> Diagnostic:
    article = "an" if keyword[0] in "aeiou" else "a"
    return error(
        "missing-statement",
        span,
        f"{needer} needs {article} `{keyword}` statement in its study",
        f"add one, such as `{example}`",
    )


def misplaced(span: Span, keyword: str, where: str, remedy: str) -> Diagnostic:
    return error("misplaced", span, f"`{keyword}` cannot be used {where}", remedy)


def no_studies(span: Span) -> Diagnostic:
    return warning(
        "nothing-wanted",
        span,
        "this spec asks for no result",
        "add one inside a study, such as `estimate g = bc_smd(MB1)`",
    )


def missing_entries(span: Span, keyword: str, names: Sequence[str], value: str) -> Diagnostic:
    return error(
        "missing-entry",
        span,
        f"`{keyword}` does not give {code_list(names)}",
        f"add `{'; '.join(f'{name} = {value}' for name in names)}`",
    )


def label_twice(span: Span, label: str, other: str) -> Diagnostic:
    spelling = "" if label == other else f" (as {other}: letter case and spaces do not count)"
    return error(
        "label-twice",
        span,
        f"the label {label} is listed twice{spelling}",
        "list each label once; if two in the data are meant to differ, rename one there",
    )


def unknown_table(span: Span, name: str, studies: Sequence[str]) -> Diagnostic:
    return error(
        "unknown-table",
        span,
        f"a table was given for `{name}`, but no study of that name reads data",
        suggestion(name, studies, "studies that read data"),
    )


def needs_role(span: Span, estimand: str, role: str) -> Diagnostic:
    remedy = f"add `{role} = COLUMN` to `data`"
    if role == "outcome":
        remedy = "give each session's outcome; reported means serve only for ratios and differences"
    return error("missing-role", span, f"`{estimand}`, as written, needs the role `{role}`", remedy)


def idle_statement(span: Span, keyword: str) -> Diagnostic:
    return warning(
        "unused", span, f"`{keyword}` has no effect: no result depends on it", "delete it"
    )
