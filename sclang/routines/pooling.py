"""The pooled effect, or its pooled bounds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics import refusals
from sclang.diagnostics.phrases import counted, listing
from sclang.estimators import synthesis
from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import changed, shifted
from sclang.estimators.synthesis import notes as sentences
from sclang.identification.estimands import ResultType
from sclang.routines.effects import Collected
from sclang.routines.findings import Answer, Figure, Findings, Notes, figure, refused
from sclang.routines.moderators import read_moderator
from sclang.routines.pooling_figures import Labels, pooled_figures
from sclang.routines.ratios import with_percent_change
from sclang.tables.covariates import Covariate
from sclang.tables.units import Unit

MOST_LABELS = 50

UNDECLARED = (
    "No study declares `improvement`, so the effects are pooled as recorded. That is right only if "
    "higher scores mean the same in all of them."
)
AT_MEANS = "This is the average at the mean of the moderators and the observed mix of subgroups."
ERRORS = {None: None, True: "cr2", False: "model"}  # by `robust`
METHODS = {"reml": "REML", "dersimonian_laird": "DerSimonian-Laird", "fixed": "fixed effect"}


def pool(
    block: str,
    collected: Collected,
    options: tuple[Any, bool | None, bool, float],
    moderators: tuple[ir.Column, ...] | None,
    subgroups: ir.Column | None,
    leave_one_out: bool,
    type_: ResultType | None,
) -> Answer:
    method, robust, knapp_hartung, confidence = options
    errors: Any = "knapp_hartung" if knapp_hartung else ERRORS[robust]
    analysis = synthesis.Analysis(method, errors, confidence)
    read = [read_moderator(collected.parts, column, False) for column in moderators or ()]
    groups = [read_moderator(collected.parts, subgroups, True)] if subgroups else []
    ends = [collected.end(side) for side in ("lower", "upper")[: 1 + collected.has_bounds]]
    kept = _usable(ends, read + groups)
    unit = Unit(block)
    if not kept.any():
        return [refused(unit, refusals.Refusal(refusals.from_sentences(sentences.NO_EFFECTS)))]
    null = (type_ and type_.null) or 0.0
    effects, labels = _effects(collected, ends, kept, read, groups, null)
    estimator: Any = synthesis.pool_bounds if len(ends) == 2 else synthesis.pool
    pooled = estimator(*effects, analysis)
    fit = pooled.lower if len(ends) == 2 else pooled

    def notes() -> list[Notes]:
        found: Notes = (AT_MEANS,) * bool(read + groups)
        if left_out := [collected.units[at] for at in np.flatnonzero(~kept).tolist()]:
            lacking = (
                "estimate, standard error or moderator"
                if read + groups
                else "estimate or standard error"
            )
            found += (f"Left out for having no {lacking}: {listing(left_out, most=30)}.",)
        if type_ and type_.directions == {None} and len(labels.studies) > 1:
            found += (UNDECLARED,)
        if doubtful := _doubtful(collected, kept):
            found += (
                f"{counted(doubtful, 'effect')} pooled here came with a caution; see their rows.",
            )
        return [found + collected.notes]

    def support() -> Iterator[Figure]:
        if not pooled.average.failures:
            yield from pooled_figures(unit, pooled, labels, null)
            if leave_one_out and len(labels.studies) > 1:
                yield from _without_each(unit, effects, analysis, labels, null)

    findings = Findings(
        units=[unit],
        estimate=changed(shifted(pooled.average, null), lambda members: members[None]),
        method=_method(analysis, fit, len(ends) == 2),
        improvement=np.concatenate([part.improvement for part in collected.parts])[kept][:1],
        notes=notes,
        support=support,
        assumptions=tuple(dict.fromkeys(a for part in collected.parts for a in part.assumptions)),
        follow_up=next((p.follow_up[:1] for p in collected.parts if p.follow_up is not None), None),
    )
    is_ratio = type_ is not None and str(type_.metric).startswith("log_")
    return with_percent_change([findings]) if is_ratio else [findings]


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


def _doubtful(collected: Collected, kept: Mask) -> int:
    flags = [
        np.any(
            [np.zeros((len(part.units), 1), bool), *part.estimate.cautions.values()], axis=(0, 2)
        )
        for part in collected.parts
    ]
    return int(np.count_nonzero(np.concatenate(flags) & kept))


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
            yield figure("without_study", unit._replace(term=name), shifted(pooled.average, null))
    except synthesis.TooManyRefitsError as problem:
        yield Figure("without_study", unit, notes=(str(problem),))


def _method(analysis: synthesis.Analysis, fit: synthesis.Pooled, by_ends: bool) -> str:
    errors = "Knapp-Hartung" if analysis.errors == "knapp_hartung" else "model-based"
    parts = [
        METHODS[analysis.method],
        "three levels" * bool(analysis.method == "reml" and fit.nested.any()),
        "CR2 errors with Satterthwaite df" if fit.robust.any() else f"{errors} errors",
        "each bound pooled apart" * by_ends,
    ]
    return f"{', '.join(filter(None, parts))}; {100 * analysis.confidence:g}% interval"
