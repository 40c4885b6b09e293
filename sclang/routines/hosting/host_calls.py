"""Calls a host's function, and holds what it returns to its contract."""

import math
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from sclang import hosting, ir
from sclang.diagnostics import SpecError
from sclang.diagnostics import hosting as mistakes
from sclang.estimators.arrays import Mask
from sclang.estimators.estimate import Estimate, qualify, shifted, wald
from sclang.identification.rules import Evaluation
from sclang.routines.findings import Notes
from sclang.vocabulary.hosted import Hosted, HostedCall

NO_NUMBER = "The estimand's function gave no finite number for these data. Check that they suit it."
OTHER_REASON = "The estimand's function refused these data. See the row's notes for its reason."
# Each different sentence costs an array as long as the batch.
MOST_SENTENCES = 100
_WHOLE = ("count", "draws", "whole")


class Reply(NamedTuple):
    """The value, SE, df, interval and p-value, NaN where not given; or else a `refusal`."""

    numbers: tuple[float, ...] = (math.nan,) * 6
    notes: Notes = ()
    refusal: str | None = None


class Caller:
    def __init__(self, call: HostedCall) -> None:
        self._call = call
        self.hosted: Hosted = call.hosted
        word = self.hosted.word
        self._arguments = {
            name: _plain(call.get(name), word.type_of(name).name) for name in self.hosted.arguments
        }
        self._confidence: float = call.get("confidence")
        self._null: float | None = Evaluation(word, {}).last("null", 0.0)
        # The sign of improvement, if the estimand has its own and does not follow the outcome.
        self.improvement = {"increase": 1, "decrease": -1}.get(word.words("direction")[0])

    @property
    def method(self) -> str:
        level = f"{100 * self._confidence:g}%"
        return f"`{self._call.name}`, from outside sclang; any interval is at {level}"

    def reply(self, data: object, about: object) -> Reply:
        try:
            found = self._run(self.hosted.estimand.function, data, about)
        except hosting.Refused as refusal:
            return Reply(refusal=_sentence(str(refusal)) or NO_NUMBER)
        if not isinstance(found, hosting.Estimate):
            fault = f"returned a `{type(found).__name__}`"
            raise self._fault(about, fault, "return `sclang.Estimate(value, se)`")
        numbers = self._numbers(found, about)
        notes = (found.notes,) if isinstance(found.notes, str) else found.notes
        if not isinstance(notes, tuple | list) or not all(isinstance(own, str) for own in notes):
            raise self._fault(about, "gave `notes` that are not texts", "give a tuple of sentences")
        if not math.isfinite(numbers[0]):
            return Reply(refusal=NO_NUMBER)
        return Reply(numbers, tuple(filter(None, notes)))

    def true_value(self, truth: object, about: object) -> float:
        function = self.hosted.estimand.true_value
        assert function is not None
        try:
            return self._number(self._run(function, truth, about), "true value", about)
        except hosting.Refused:
            return math.nan

    def gathered(self, replies: Sequence[Reply]) -> tuple[Estimate, list[Notes]]:
        """One member for each reply, and the sentences of each that it has no room for."""
        value, se, df, lower, upper, p_value = np.reshape([r.numbers for r in replies], (-1, 6)).T
        null = self._null or 0.0
        with np.errstate(all="ignore"):
            spread, freedom = np.where(se > 0, se, np.nan), np.where(np.isnan(df), np.inf, df)
            usual: Any = shifted(wald(value - null, spread, self._confidence, freedom), null)
        own = ~np.isnan(lower)
        tested = np.isnan(p_value) & ~own & (self._null is not None)
        found = Estimate(
            value,
            se,
            df,
            np.where(own, lower, usual.ci_lower),
            np.where(own, upper, usual.ci_upper),
            np.where(tested, usual.p_value, p_value),
        )
        if np.isnan(usual.ci_lower).all() and not own.any():  # A simulation then goes by p-values.
            found = replace(found, ci_lower=None, ci_upper=None)
        cautions: dict[str, Mask] = {}
        failures: dict[str, Mask] = {}
        left: list[Notes] = []
        size = len(replies)
        for at, reply in enumerate(replies):
            left.append(tuple(note for note in reply.notes if not _mark(cautions, note, at, size)))
            if reply.refusal and not _mark(failures, reply.refusal, at, size):
                failures.setdefault(OTHER_REASON, np.zeros(size, bool))[at] = True
                left[at] = (reply.refusal,)
        return qualify(found, cautions, failures), left

    def _run(self, function: Callable[..., Any], data: object, about: object) -> object:
        try:
            return function(data, **self._arguments)
        except hosting.Refused:
            raise
        except Exception as problem:
            inside = traceback.extract_tb(problem.__traceback__)[1:2]
            place = "".join(f" ({PurePath(f.filename).name}, line {f.lineno})" for f in inside)
            said = f"{type(problem).__name__}: {problem}".removesuffix(": ")
            call = self._call
            raise SpecError(
                mistakes.raised(call.span, call.name, str(about), said, place)
            ) from None

    def _numbers(self, found: hosting.Estimate, about: object) -> tuple[float, ...]:
        ends: Any = (None, None) if found.interval is None else found.interval
        if not isinstance(ends, tuple | list | np.ndarray) or np.shape(np.array(ends, object)) != (
            2,
        ):
            raise self._fault(about, "gave an `interval` that is not a pair", "give (lower, upper)")
        given = found.value, found.se, found.df, *ends, found.p_value
        nouns = "`value`", "`se`", "`df`", "lower end", "upper end", "`p_value`"
        numbers = tuple(self._number(*pair, about) for pair in zip(given, nouns, strict=True))
        _, se, df, lower, upper, p_value = numbers
        faults = {
            "a negative `se`": se < 0,
            "a `df` that is not above 0": df <= 0,
            "an `interval` whose ends are reversed": lower > upper,
            "an `interval` with only one end": math.isnan(lower) != math.isnan(upper),
            "a `p_value` outside 0 to 1": p_value < 0 or p_value > 1,
        }
        for fault in (fault for fault, holds in faults.items() if holds):
            raise self._fault(about, f"gave {fault}", "correct the function")
        if found.interval is not None and "confidence" not in self._arguments:
            remedy = "add `confidence: confidence = 95%` to the declaration, and use it"
            raise self._fault(about, "gave an `interval`, but is not told its level", remedy)
        return numbers

    def _number(self, value: object, noun: str, about: object) -> float:
        if value is None:
            return math.nan
        if not isinstance(value, float | Real):
            fault = f"gave a `{type(value).__name__}` as its {noun}"
            raise self._fault(about, fault, "give one number")
        return float(value)

    def _fault(self, about: object, fault: str, remedy: str) -> SpecError:
        call = self._call
        return SpecError(mistakes.bad_answer(call.span, call.name, str(about), fault, remedy))


def read_only(values: Any) -> Any:
    """A copy, so that a function cannot change what other results will read."""
    copy = np.array(values, order="C")
    copy.flags.writeable = False
    return copy


def _plain(value: ir.Value, type_name: str) -> object:
    if isinstance(value, ir.Items):
        return tuple(_plain(item, type_name) for item in value.items)
    return int(value) if isinstance(value, float) and type_name in _WHOLE else value


def _sentence(text: str) -> str:
    text = " ".join(text.split()).strip(". ")
    return text and f"{text[0].upper()}{text[1:]}."


def _mark(reasons: dict[str, Mask], sentence: str, at: int, size: int) -> bool:
    if sentence not in reasons:
        if len(reasons) >= MOST_SENTENCES:
            return False
        reasons[sentence] = np.zeros(size, bool)
    reasons[sentence][at] = True
    return True
