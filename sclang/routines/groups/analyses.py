"""One way to analyse a group design, and what a simulation must know of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from sclang import ir
from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupFit, Key
from sclang.routines.groups.frames import Frame, Role
from sclang.tables.units import Unit
lazy from sclang.routines.exhibits.groups import regression
lazy from sclang.routines.exhibits.sketches import Sketch

type Sketches = Iterable[Sketch]


class Analysis(NamedTuple):
    """`fit` gets the rows that are complete in the `roles` and in any further `columns`.

    A simulation changes the effect by adding a multiple of the `cause` to the outcome. The true
    value is the fit to the population, unless `true_value` gives it. Where resampled rows would
    have no known true value, `model` gives the terms of a regression to redraw outcomes from.
    `sketches` are the figures of a fit.
    """

    fit: Callable[[Frame], GroupFit]
    roles: tuple[Role, ...]
    cause: Callable[[Frame], Floats] | None = None
    true_value: Callable[[Frame], float] | None = None
    model: Callable[[Frame], Columns] | None = None
    columns: tuple[ir.Column, ...] = ()
    sketches: Callable[[Unit, Frame, GroupFit], Sketches] = lambda *_: ()


def role_values(role: Role) -> Callable[[Frame], Floats]:
    return lambda frame: frame.values(role)


def residual_checks(cause: Role) -> Callable[[Unit, Frame, GroupFit], Sketches]:
    def sketches(unit: Unit, frame: Frame, _: GroupFit) -> Sketches:
        return regression(unit, frame, cause)

    return sketches


def supported(fit: GroupFit, figures: Mapping[Key, Estimate]) -> GroupFit:
    return replace(fit, supporting={**fit.supporting, **figures})


def noted(fit: GroupFit, *sentences: str) -> GroupFit:
    return replace(fit, notes=(*fit.notes, *sentences))
