"""What the engine is asked to fit, and the reasons that it may give for having no answer."""

from enum import IntEnum
from typing import Literal, NamedTuple

from sclang.estimators.arrays import Floats, Integers, Mask

type Information = Literal["expected", "average"]


class RandomLevel(NamedTuple):
    """Columns whose coefficients vary between units, with an unstructured covariance."""

    units: Integers
    columns: Floats


class MixedModel(NamedTuple):
    """One entry per observation, sorted by unit and then time; units are numbered 0, 1, ...

    Matrices are rows by columns by 1, or by the size of the batch if each member has its own.
    Random levels are nested, outermost first, and each unit is made of whole series. Correlated
    errors need whole-number gaps in `time`. `by_phase` gives `treated` rows their own variance.
    """

    fixed: Floats
    random: tuple[RandomLevel, ...]
    series: Integers
    time: Floats
    treated: Mask
    errors: Literal["independent", "ar1", "ma1"] = "independent"
    by_phase: bool = False


class Failure(IntEnum):
    """Why a member of the batch has no fit. Where several apply, the first is given."""

    NONE = 0
    NOT_FINITE = 1
    COLLINEAR = 2
    CONSTANT = 3
    NO_VARIATION = 4
    FLAT_BASELINE = 5
    FLAT_TREATMENT = 6
    UNIDENTIFIED = 7
    PERFECT_CORRELATION = 8
    UNCONFIRMED = 9


class Boundary(NamedTuple):
    """Members whose covariance matrix at one level is zero, or singular without being zero."""

    zero: Mask
    singular: Mask
