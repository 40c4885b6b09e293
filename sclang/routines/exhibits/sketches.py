"""A figure before it has a name, and what all figures need: limits, pages, labels and thinning."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil, isfinite
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sclang.estimators.arrays import Floats, Integers
from sclang.figures.exhibits import Numbers, Plot, Scale, Trace
from sclang.rows import LABELS, Row
from sclang.tables.units import Unit

MOST_POINTS = 1_000

_QUANTITIES = {
    "bc_smd": "Between-case standardised mean difference",
    "within_case_smd": "Within-case standardised mean difference",
    "pooled_within_case_smd": "Within-case standardised mean difference",
    "standardized_mean_difference": "Standardised mean difference",
    "standardized_difference": "Standardised mean difference",
    "largest_p_value": "Largest p-value",
    "tau_u": "Tau-U",
    "tau_bc": "Baseline-corrected Tau",
    "kendall_tau_bc": "Baseline-corrected Tau",
    **{name: name.upper() for name in ("nap", "pnd", "pem", "pand", "ird")},
}


class Sketch(NamedTuple):
    """`words` tell it from the other figures of its result."""

    words: tuple[str | None, ...]
    caption: str
    plot: Plot


def pages[T](items: Sequence[T], most: int) -> list[Sequence[T]]:
    """As few as will do, and as even as can be."""
    count = ceil(len(items) / most)
    ends = [ceil(len(items) * at / count) for at in range(count + 1)] if count else []
    return [items[start:end] for start, end in pairwise(ends)]


def paged(words: tuple[str | None, ...], caption: str, plots: Sequence[Plot]) -> Iterator[Sketch]:
    for at, plot in enumerate(plots, 1):
        if len(plots) == 1:
            yield Sketch(words, caption, plot)
        else:
            number = f"{at:0{len(str(len(plots)))}}"
            yield Sketch((*words, number), f"{caption} Part {at} of {len(plots)}.", plot)


def scale_over(label: str, values: Iterable[float | None], whole: bool = False) -> Scale:
    finite = [float(value) for value in values if value is not None and isfinite(value)]
    return Scale(label, min(finite, default=0.0), max(finite, default=0.0), whole)


def as_numbers(values: ArrayLike) -> Numbers:
    return tuple(np.asarray(values, float).tolist())


def trace(x: ArrayLike, y: ArrayLike, group: int = 0) -> Trace:
    return Trace(as_numbers(x), as_numbers(y), group)


def thinned(values: Floats, most: int = MOST_POINTS) -> Integers:
    """The places of about `most` values: the ends, and the highest and lowest of each stretch."""
    if len(values) <= most:
        return np.arange(len(values))
    stretches = np.array_split(np.arange(len(values)), max(most // 2, 1))
    extremes = [(own[values[own].argmin()], own[values[own].argmax()]) for own in stretches]
    return np.union1d(extremes, [0, len(values) - 1])


def in_words(name: str) -> str:
    return _QUANTITIES.get(name) or capitalised(name.replace("_", " "))


def capitalised(text: str) -> str:
    """Only plain words: `pH` and a Greek letter would change their meaning."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first[:1].isascii() and first[1:].islower() else text


def label_of(own: Row | Unit, roles: Sequence[str] = LABELS) -> str:
    return ", ".join(filter(None, (getattr(own, role) for role in roles)))


def of_split(unit: Unit) -> str:
    """Words to follow a caption's subject, where a file holds several studies or measures."""
    return f" ({label})" if (label := label_of(unit.split)) else ""
