"""The pooled effect, or its pooled bounds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics import refusals
from sclang.estimators import synthesis
from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate, changed, negate, shifted
from sclang.estimators.synthesis import notes as sentences
from sclang.identification.estimands import ResultType
from sclang.routines.answers import REVERSED
from sclang.routines.case_level.ratios import percent_changes
from sclang.routines.findings import Answer, Figure, Notes, figure, refused
from sclang.routines.moderators import read_moderator
from sclang.routines.synthesis.effects import Average, Collected
from sclang.routines.synthesis.pooling_figures import Labels, pooled_figures
from sclang.routines.synthesis.pooling_notes import (
    EQUALLY_WEIGHTED,
    NOTHING_TO_LEAVE_OUT,
    about_effects,
    beyond_scale,
    pulled_by_weights,
)
from sclang.tables.covariates import Covariate
from sclang.tables.units import Unit

MOST_LABELS = 50

WITHOUT_CONTRAST = "Without this study a subgroup is empty, or the moderators cannot be told apart."
MIXED_SIGNS = (
    "Some signs were reversed, so this is the change as if every behaviour improved in the same "
    "direction."
)
ERRORS = {None: None, True: "cr2", False: "model"}  # by `robust`
METHODS = {"reml": "REML", "dersimonian_laird": "DerSimonian-Laird", "fixed": "fixed effect"}


def pool(
    block: str,
    collected: Collected,
    options: tuple[Any, bool | None, bool | None, str | None, float],
    moderators: tuple[ir.Column, ...] | None,
    subgroups: ir.Column | None,
    leave_one_out: bool,
    type_: ResultType | None,
) -> Answer:
    method, robust, knapp_hartung, weights, confidence = options
    errors: Any = "knapp_hartung" if knapp_hartung else ERRORS[robust]
    if errors is None and knapp_hartung is not None:
        errors = "cr2_or_model"
    analysis = synthesis.Analysis(method, errors, confidence)
    read = [read_moderator(collected.parts, column, False) for column in moderators or ()]
    groups = [read_moderator(collected.parts, subgroups, True)] if subgroups else []
    ends = [collected.end(side) for side in ("lower", "upper")[: 1 + collected.has_bounds]]
    kept = _usable(ends, read + groups)
    unit = Unit(block)
    if not kept.any():
        return [refused(unit, refusals.no_effects([own.name for own in groups + read]))]
    null = (type_ and type_.null) or 0.0
    effects, labels = _effects(collected, ends, kept, read, groups, null)
    metric = type_ and type_.metric
    if equal := (weights == "equal" if weights else metric in EQUALLY_WEIGHTED):
        effects = [own.equally_weighted() for own in effects]
    estimator: Any = synthesis.pool_bounds if len(ends) == 2 else synthesis.pool
    pooled = estimator(*effects, analysis)
    fit = pooled.lower if len(ends) == 2 else pooled

    if (
        collinear := pooled.average.failures.get(sentences.COLLINEAR)
    ) is not None and collinear.all():
        names = [column.name for column in groups + read]
        return [refused(unit, refusals.collinear_moderators(names, int(kept.sum()), len(kept)))]
    average = shifted(pooled.average, null)

    def notes() -> list[Notes]:
        moderated, robust = bool(read + groups), bool(fit.robust.any())
        alone = (NOTHING_TO_LEAVE_OUT,) * (leave_one_out and len(labels.studies) == 1)
        about = about_effects(collected, kept, type_, moderated, robust)
        pulled = () if equal else pulled_by_weights(average, ends[0][0][kept], metric)
        return [(*about, *pulled, *beyond_scale(average, metric), *alone)]

    def support() -> Iterator[Figure]:
        if pooled.average.failures:
            return
        if metric and metric.startswith("log_"):
            yield from _percent_change(unit, average, metric, collected, kept)
        yield from pooled_figures(unit, pooled, labels, null, metric)
        if leave_one_out and len(labels.studies) > 1:
            yield from _without_each(unit, effects, analysis, labels, null)

    findings = Average(
        units=[unit],
        estimate=changed(average, lambda members: members[None]),
        method=_method(analysis, fit, len(ends) == 2, equal),
        improvement=np.concatenate([part.improvement for part in collected.parts])[kept][:1],
        notes=notes,
        support=support,
        assumptions=collected.assumptions(kept),
        follow_up=collected.follow_up(kept),
        collected=collected,
        kept=kept,
        confidence=confidence,
    )
    return [findings]


def _usable(ends: list[tuple[Floats, Floats]], columns: list[Covariate]) -> Mask:
    """Effects that some member of the batch can use. An infinite bound needs no variance."""
    usable = np.all([np.isinf(value) | ~np.isnan(value + variance) for value, variance in ends], 0)
    return np.all([usable.any(axis=1), *(~np.isnan(column.values) for column in columns)], axis=0)


def _effects(
    collected: Collected,
    ends: list[tuple[Floats, Floats]],
    kept: Mask,
    moderators: list[Covariate],
    groups: list[Covariate],
    null: float,
) -> tuple[list[synthesis.Effects], Labels]:
    """Effects are measured from `null`, so that each test is of no effect."""
    moderators, groups = ([_among(own, kept) for own in listed] for listed in (moderators, groups))
    columns = {
        name: own.column(name) for own in moderators for name in own.names[len(own.names) > 1 :]
    }
    codes, names = collected.studies
    present, study = np.unique(codes[kept], return_inverse=True)
    effects = [
        synthesis.Effects(
            values[kept] - null,
            variances[kept],
            study,
            np.column_stack(list(columns.values())) if columns else None,
            groups[0].values.astype(np.intp) if groups else None,
        )
        for values, variances in ends
    ]
    subgroups = groups[0].names if groups else []
    return effects, Labels([names[at] for at in present], subgroups, list(columns))


def _among(column: Covariate, kept: Mask) -> Covariate:
    if not column.labels:
        return column._replace(values=column.values[kept])
    present, codes = np.unique(column.values[kept], return_inverse=True)
    if len(present) > MOST_LABELS:
        raise refusals.too_many_labels(column.name, len(present), MOST_LABELS)
    return Covariate(column.name, codes.astype(float), [column.labels[int(at)] for at in present])


def _percent_change(
    unit: Unit, average: Estimate, metric: str, collected: Collected, kept: Mask
) -> Iterator[Figure]:
    """As recorded, if all the effects were recorded in one direction."""
    cautions, count = collected.cautions(kept)
    turned = sum(cautions[note] for note in REVERSED.values())
    every = turned == count
    notes = (MIXED_SIGNS,) if turned and not every else ()
    return percent_changes([unit], negate(average, every), metric, notes)


def _without_each(
    unit: Unit,
    effects: list[synthesis.Effects],
    analysis: synthesis.Analysis,
    labels: Labels,
    null: float,
) -> Iterator[Figure]:
    refit: Any = synthesis.leave_one_out_bounds if len(effects) == 2 else synthesis.leave_one_out
    try:
        for name, pooled in zip(labels.studies, refit(*effects, analysis), strict=True):
            found = figure("without_study", unit._replace(term=name), shifted(pooled.average, null))
            collinear = sentences.COLLINEAR in found.notes
            yield found._replace(notes=(WITHOUT_CONTRAST,)) if collinear else found
    except synthesis.TooManyRefitsError as problem:
        yield Figure("without_study", unit, notes=(str(problem),))


def _method(analysis: synthesis.Analysis, fit: synthesis.Pooled, by_ends: bool, equal: bool) -> str:
    errors = "Knapp-Hartung" if fit.knapp_hartung.any() else "model-based"
    parts = [
        METHODS[analysis.method],
        "three levels" * bool(analysis.method == "reml" and fit.nested.any()),
        "equal weights" * equal,
        "CR2 errors with Satterthwaite df" if fit.robust.any() else f"{errors} errors",
        "each bound pooled apart" * by_ends,
    ]
    return f"{', '.join(filter(None, parts))}; {100 * analysis.confidence:g}% interval"
