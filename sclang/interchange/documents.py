"""What every JSON document has in common: its syntax, its format's number, and its mistakes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sclang.diagnostics import Diagnostic, Span, SpecError, interchange
from sclang.files import require_file

MOST_MISTAKES = 10
# Pydantic swaps the process's warning filters while it builds a validator, so one builds at a time.
BUILDING = Lock()


class Kind(NamedTuple):
    """A document of this kind has the field `key`, and is opened by the function `opener`."""

    noun: str
    key: str
    opener: str


PROGRAM = Kind("a program", "studies", "sclang.from_json")
RESULTS = Kind("results", "rows", "sclang.load_results")


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        require_file(path, most_bytes)
        return path.read_bytes()
    except OSError as problem:
        reason = problem.strerror or str(problem)
        raise SpecError(interchange.unreadable(str(path), reason)) from None


def decode(text: str | bytes, name: str, kind: Kind, newest: int) -> dict[str, Any]:
    """The document, once it is known to be of that kind and in a format that can be read."""
    span = Span(name)

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise SpecError(interchange.repeated_field(span, key))
        return found

    try:
        document = json.loads(text, object_pairs_hook=once_each)
    except json.JSONDecodeError as problem:
        place = Span(name, problem.lineno, problem.colno)
        raise SpecError(interchange.not_json(place, problem.msg)) from None
    except RecursionError:
        raise SpecError(interchange.not_json(span, "it is nested too deeply")) from None
    except ValueError:
        raise SpecError(interchange.not_json(span, "it is not readable text")) from None
    fields = document if isinstance(document, dict) else {}
    number = fields.get("format")
    if type(number) is int and number > newest:
        raise SpecError(interchange.newer_format(span, number, newest))
    for other in (PROGRAM, RESULTS):
        if kind.key not in fields and other.key in fields:
            raise SpecError(interchange.other_kind(span, kind.noun, other.noun, other.opener))
    if type(number) is not int or number < 1 or kind.key not in fields:
        raise SpecError(interchange.no_format(span, kind.noun, kind.key, newest))
    return fields


def mistakes(problem: ValidationError, document: object, span: Span) -> Iterator[Diagnostic]:
    """A value that fits no member of a union fails as each. The deepest failure is the real one."""
    found: dict[tuple[str | int, ...], ErrorDetails] = {}
    errors = problem.errors(include_url=False, include_input=False)
    errors = errors[: 100 * MOST_MISTAKES]
    unmeant = {e["loc"][:-1] for e in errors if e["loc"][-1:] == ("node",)}
    meant = [e for e in errors if all(e["loc"][: len(loc)] != loc for loc in unmeant)]
    for error in meant or errors:
        steps = tuple(_steps(error, document))
        if steps not in found or error["type"].startswith("union_tag"):
            found[steps] = error
    outer = {steps[:length] for steps in found for length in range(len(steps))}
    for steps in [steps for steps in found if steps not in outer][:MOST_MISTAKES]:
        error = found[steps]
        yield interchange.misshapen(span, path_of(steps), error["type"], error["msg"])


def path_of(steps: Iterable[str | int]) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps).removeprefix(".")


def _steps(error: ErrorDetails, value: Any) -> Iterator[str | int]:
    """The error's place, without the names that pydantic gives to the members of unions."""
    is_tag = False
    for at, step in enumerate(error["loc"], start=1):
        inside = (
            value if isinstance(value, dict) else range(len(value) if type(value) is list else 0)
        )
        if step in inside and not is_tag:
            yield step
            value = value[step]
        elif at == len(error["loc"]) and error["type"].startswith("missing"):
            yield step
        is_tag = str(step).startswith("tagged-union")
