"""The routes by which one column reaches another."""

from collections.abc import Sequence

import numpy as np

from sclang import ir
from sclang.estimators.arrays import Floats
from sclang.estimators.groups import paths as path_models
from sclang.estimators.groups.inputs import value_of
from sclang.estimators.groups.mediation import mediation as product_of_paths
from sclang.estimators.groups.result import GroupFit
from sclang.ir.labels import label_key
from sclang.routines.groups.analyses import Analysis, role_values
from sclang.routines.groups.frames import ADJUSTERS, TREATMENT, Errors, Frame
from sclang.tables.expressions import columns_in


def mediation(bootstrap: tuple[float, float], errors: Errors) -> Analysis:
    resamples, seed = map(int, bootstrap)

    def fit(frame: Frame, resamples: int = resamples) -> GroupFit:
        return product_of_paths(
            frame.columns,
            frame.outcome,
            frame.name(TREATMENT),
            frame.name("mediator"),
            frame.adjusters,
            rng=np.random.default_rng(seed),
            resamples=resamples,
            inference=frame.inference(errors),
        )

    def true_value(frame: Frame) -> float:
        return value_of(fit(frame, resamples=0).effect)

    roles = ("outcome", TREATMENT, "mediator", *ADJUSTERS)
    return Analysis(fit, roles, role_values("mediator"), true_value)


def paths(
    equations: Sequence[ir.Call], cause: ir.Column | None, standardized: bool, errors: Errors
) -> Analysis:
    def named(frame: Frame, column: ir.Column | None) -> str:
        """As everywhere, a column's name may differ in letter case from place to place."""
        key = label_key(column.name if column else _treatment(frame))
        return next((name for name in frame.columns if label_key(name) == key), key)

    def fit(frame: Frame) -> GroupFit:
        arrows = {
            named(frame, own.get("outcome")): [named(frame, on) for on in own.get("on").items]
            for own in equations
        }
        return path_models.path_model(
            frame.columns,
            arrows,
            named(frame, cause),
            frame.outcome,
            standardized=standardized,
            inference=frame.inference(errors),
        )

    def cause_values(frame: Frame) -> Floats:
        return frame.columns[named(frame, cause)]

    return Analysis(fit, ("outcome",), cause_values, columns=tuple(columns_in(tuple(equations))))


def _treatment(frame: Frame) -> str:
    role = next(role for role in TREATMENT if frame.study.has(role))
    return columns_in(frame.study.role(role))[0].name


def cross_lagged(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        return path_models.cross_lagged(
            frame.columns,
            (frame.name("pretest"), frame.outcome),
            (frame.name("predictor"), frame.name("later_predictor")),
            inference=frame.inference(errors),
        )

    roles = ("outcome", "pretest", "predictor", "later_predictor")
    return Analysis(fit, roles, role_values("predictor"))
