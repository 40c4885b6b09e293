"""Works out constants and arithmetic, and holds each argument to its declared range."""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from sclang import ir
from sclang.diagnostics import Log, Span, SpecError, values
from sclang.identification.excluding import without_excluded
from sclang.vocabulary import library
from sclang.vocabulary.hosted import word_of
from sclang.vocabulary.types import NUMERIC

AS_WRITTEN: Mapping[str, ir.Value] = frozendict()

_ARITHMETIC: dict[tuple[str, int], Callable[..., float]] = {
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): operator.truediv,
    ("^", 2): math.pow,
    ("+", 1): operator.pos,
    ("-", 1): operator.neg,
    ("round", 1): round,
    ("seconds", 1): operator.pos,
    ("minutes", 1): lambda minutes: 60 * minutes,
}


def settle(value: Any, constants: Mapping[str, ir.Value] = AS_WRITTEN) -> Any:
    """`value` with no `Constant` left in it. A sweep gives some `constants` other values."""
    if isinstance(value, tuple):
        return tuple(settle(part, constants) for part in value)
    if isinstance(value, ir.Constant):
        return settle(constants.get(value.name, value.value), constants)
    if not isinstance(value, ir.Node) or isinstance(value, ir.Term | ir.Column):
        return value
    settled = value.model_copy(update={k: settle(v, constants) for k, v in vars(value).items()})
    match settled:
        case ir.Operation() if all(isinstance(part, float) for part in settled.operands):
            return _work_out(settled)
        case ir.Call():
            require_in_range(settled)
        case ir.Claim(limit=float(limit), subject=subject):
            (type_name,) = library.word("claim", subject.name).words("limit")
            _require_admitted(limit, type_name, f"the limit on `{subject.name}`", settled.span)
        case ir.Parameter(value=float(number)):
            _require_admitted(number, settled.type, f"`{settled.name}`", settled.span)
        case ir.Formula(decay=float(decay)):
            _require_admitted(decay, "rate", "`decay`", settled.span)
    return settled


def require_in_range(call: ir.Call) -> None:
    log = Log()
    word = word_of(call)
    for binding in call.arguments:
        type_name = word.type_of(binding.name).name
        numbers = binding.value.items if isinstance(binding.value, ir.Items) else (binding.value,)
        for number in numbers:
            if type_name in NUMERIC and isinstance(number, float):
                with log.catching():
                    _require_admitted(number, type_name, f"`{binding.name}`", binding.span)
    if (ordered := word.words("ascending")) and call.get(ordered[0]) >= call.get(ordered[1]):
        log.add(values.not_ordered(call.span, *(f"`{name}`" for name in ordered)))
    log.raise_if_failed()


def settle_study(study: ir.Study, constants: Mapping[str, ir.Value] = AS_WRITTEN) -> ir.Study:
    """What the study describes, without its results."""
    log = Log()
    fields: dict[str, object] = {"requests": ()}
    for name in vars(study).keys() - fields:
        with log.catching():
            fields[name] = settle(getattr(study, name), constants)
    log.raise_if_failed()
    return without_excluded(study.model_copy(update=fields))


def require_ordered_times(times: tuple[ir.Binding, ...]) -> None:
    if len(times) == 2:
        start, end = ir.lookup(times, "A"), ir.lookup(times, "B")
        if end <= start:
            raise SpecError(values.times_reversed(times[-1].span, start, end))


def _work_out(operation: ir.Operation) -> float:
    try:
        number = float(
            _ARITHMETIC[operation.operator, len(operation.operands)](*operation.operands)
        )
    except ArithmeticError, ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise SpecError(values.not_finite(operation.span))
    return number


def _require_admitted(number: float, type_name: str, what: str, span: Span) -> None:
    if not NUMERIC[type_name].admits(number):
        raise SpecError(values.out_of_range(span, what, number, NUMERIC[type_name].description))
