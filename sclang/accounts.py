"""What became of each row of a study's data."""

from typing import Literal, NamedTuple, get_args

from sclang.diagnostics import Place

Fate = Literal["padding", "filtered", "ignored", "missing", "unusable"]
FATES: tuple[Fate, ...] = get_args(Fate)


class SetAside(NamedTuple):
    """Rows that were left out for one reason. `place` names at most the first thousand."""

    fate: Fate
    reason: str
    size: int
    place: Place


class Gap(NamedTuple):
    """Used rows that lack something, so that results which need it leave them out."""

    lacking: str
    size: int
    place: Place


class Account(NamedTuple):
    """`read` is the sum of the six counts after it. `reasons` break down the five left out.

    `incomplete` counts the used rows that have any of the `gaps`.
    """

    study: str
    source: str
    read: int
    padding: int
    filtered: int
    ignored: int
    missing: int
    unusable: int
    used: int
    incomplete: int
    reasons: tuple[SetAside, ...]
    gaps: tuple[Gap, ...]
    inferences: tuple[str, ...]
