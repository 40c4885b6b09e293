"""The figures of group designs: balance, a discontinuity, and Johnson-Neyman regions."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial import Polynomial
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.groups.discontinuity import Cutoff
from sclang.estimators.groups.discontinuity.design import Design, arranged
from sclang.estimators.groups.discontinuity.sides import Kernel, Side
from sclang.estimators.groups.inputs import numbers, value_of
from sclang.estimators.groups.least_squares import Regressors
from sclang.estimators.groups.result import GroupFit
from sclang.figures.exhibits import Balance, Band, Chart, ChartPanel, Mark, Trace
from sclang.routines.exhibits import residuals
from sclang.routines.exhibits.sketches import (
    Sketch,
    as_numbers,
    capitalised,
    of_split,
    paged,
    pages,
    scale_over,
    trace,
)
from sclang.routines.groups.frames import Frame, Role
from sclang.tables.units import Unit

TOLERANCE = 0.25  # The imbalance beyond which an estimate is cautioned.
MOST_COVARIATES = 36
MOST_BINS = 20
CURVE_POINTS = 61


def balance(unit: Unit, fit: GroupFit) -> Iterator[Sketch]:
    found = [
        (str(name), value_of(before), value_of(fit.supporting["imbalance_after", name]))
        for (quantity, name), before in fit.supporting.items()
        if quantity == "imbalance_before"
    ]
    found = sorted((own for own in found if np.isfinite(own[1:]).all()), key=lambda o: -abs(o[1]))
    values = [TOLERANCE, -TOLERANCE, *(*own[1:] for own in found)]
    x = scale_over("Standardised difference, treated minus control", values)
    plots = []
    for page in pages(found, MOST_COVARIATES):
        names, before, after = zip(*page, strict=True)
        plots.append(Balance(x, names, as_numbers(before), as_numbers(after), TOLERANCE))
    caption = (
        f"Balance of the covariates before and after adjustment{of_split(unit)}. Differences are "
        f"in standard deviations of the treated, and should lie within {TOLERANCE} of zero, "
        "between the dashed lines."
    )
    return paged((*unit[1:3], "balance"), caption, plots)


def regression(unit: Unit, frame: Frame, cause: Role) -> Iterator[Sketch]:
    """Of the outcome on the cause and everything that is adjusted for."""
    outcome, values = frame.values("outcome"), frame.values(cause)
    fit = Regressors(numbers(frame.columns, frame.name(cause), *frame.adjusters)).fit(outcome)
    if not fit.is_exact and fit.residual_df > 0 and len(np.unique(outcome)) > 2:
        spread = np.sqrt(fit.residual_squares / fit.residual_df)
        is_group = frame.has("group") and frame.name(cause) == frame.name("group")
        treated = values == 1 if is_group else None
        yield residuals.of_regression(
            unit, outcome - fit.residuals, fit.residuals / spread, treated
        )


def discontinuity(
    unit: Unit,
    frame: Frame,
    fit: GroupFit,
    cutoff: Cutoff,
    received: str | None,
    shape: Kernel | tuple[int, bool],
) -> Iterator[Sketch]:
    """`shape` is a local fit's kernel, or a polynomial's order and whether its sides differ."""
    design = arranged(frame.columns, frame.outcome, cutoff, received, None)
    responses = {frame.outcome: design.outcome + frame.values("outcome").mean()}
    if design.received is not None:
        responses[str(received)] = design.received
    places = [Mark(cutoff.value, f"Cutoff {cutoff.value:g}")]
    ends = design.offset[[0, -1]]
    if isinstance(shape, str):
        width = value_of(fit.supporting["bandwidth", None])
        ends = ends.clip(-3 * width, 3 * width)
        places += [Mark(cutoff.value + at) for at in (-width, width) if ends[0] < at < ends[1]]
        lines = f"the local linear fits within the bandwidth of {width:.4g}"
        lines += " (dashed lines)" * (len(places) > 1)
    else:
        lines = f"the fitted polynomial of order {shape[0]}"
    x, panels = scale_over(capitalised(cutoff.running), ends + cutoff.value), []
    for name, response in responses.items():
        if isinstance(shape, str):
            curves = tuple(_local_lines(design, response, shape, width))
        else:
            curves = tuple(_polynomial(design, response, *shape))
        points = tuple(_bins(design, response, ends))
        y = scale_over(capitalised(name), (*own.y for own in curves + points))
        panels.append(ChartPanel("", x, y, curves, points, places=tuple(places)))
    caption = (
        f"The outcome on either side of the cutoff{of_split(unit)}. Points are means within bins, "
        f"and lines are {lines}. "
    )
    if design.received is None:
        caption += "The gap at the cutoff is the effect."
    else:
        caption += "The effect is the gap in the outcome over the gap in treatment received."
    if (ends != design.offset[[0, -1]]).any():
        caption += " Rows more than three bandwidths from the cutoff are not shown."
    names = ("Assigned to treatment", "Assigned to control")
    yield Sketch((*unit[1:3], "discontinuity"), caption, Chart(tuple(panels), names))


def _group(design: Design, above: bool) -> int:
    return int(above != (design.sign > 0))


def _bins(design: Design, response: Floats, ends: Floats) -> Iterator[Trace]:
    """Of equal width, and none across the cutoff."""
    for above, rows in enumerate((slice(design.below), slice(design.below, None))):
        distance, reach = np.abs(design.offset[rows]), abs(ends[above])
        near = distance <= reach
        count = int(np.clip(np.sqrt(near.sum()), 3, MOST_BINS))
        bins = np.minimum((count * distance[near] / (reach or 1)).astype(np.intp), count - 1)
        sizes = np.bincount(bins)
        x, y = (
            np.bincount(bins, own[rows][near])[sizes > 0] / sizes[sizes > 0]
            for own in (design.offset, response)
        )
        yield trace(x + design.cutoff.value, y, _group(design, bool(above)))


def _local_lines(design: Design, response: Floats, kernel: Kernel, width: float) -> Iterator[Trace]:
    for side in (Side(design, "below", kernel), Side(design, "above", kernel)):
        size, above = side.within(width), side.name == "above"
        distance = side.distance[:size]
        weights = np.sqrt(1 - distance / width) if kernel == "triangular" else None
        line = Polynomial.fit(distance, side.part(response)[:size], 1, w=weights)
        ends = np.array([0, min(width, side.distance[-1])])
        yield trace(
            design.cutoff.value + (ends if above else -ends), line(ends), _group(design, above)
        )


def _polynomial(design: Design, response: Floats, order: int, separate: bool) -> Iterator[Trace]:
    reach = np.abs(design.offset).max()

    def terms(offset: Floats, above: Floats) -> Floats:
        powers = np.vander(offset / reach, order + 1, increasing=True)
        return np.hstack([powers, above[:, None] * (powers if separate else powers[:, :1])])

    sides = (np.arange(len(response)) >= design.below).astype(float)
    coefficients = np.linalg.lstsq(terms(design.offset, sides), response)[0]
    for above, end in enumerate(design.offset[[0, -1]]):
        offset = np.linspace(0, end, CURVE_POINTS)
        curve = terms(offset, np.full(CURVE_POINTS, float(above))) @ coefficients
        yield trace(offset + design.cutoff.value, curve, _group(design, bool(above)))


def johnson_neyman(
    unit: Unit, lines: GroupFit, outcome: str, moderator: str, confidence: float
) -> Iterator[Sketch]:
    """`lines` give the effect at the moderator's mean. Its variance is a quadratic about there."""
    support, middle = lines.supporting, lines.effect
    slope, far = support["slope_difference", None], support["band", "maximum"]
    mean, low, high = (
        value_of(support[key])
        for key in (("at", None), ("band_at", "minimum"), ("band_at", "maximum"))
    )
    at_mean, of_slope, at_high = (
        np.nan if own.se is None else own.se[0] ** 2 for own in (middle, slope, far)
    )
    twice_covariance = (at_high - at_mean) / (high - mean) - of_slope * (high - mean)
    roots = [value_of(support[f"{end}_boundary", None]) for end in ("lower", "upper")]
    roots = [root for root in roots if low <= root <= high]
    x = np.union1d(np.linspace(low, high, CURVE_POINTS), roots)
    effect = value_of(middle) + value_of(slope) * (x - mean)
    variance = at_mean + twice_covariance * (x - mean) + of_slope * (x - mean) ** 2
    assert middle.df is not None and slope.df is not None
    bands = []
    for count, style in ((2, "outer"), (1, "inner")):
        critical = count * special.fdtri(count, min(middle.df[0], slope.df[0]), confidence)
        margin = np.sqrt(critical * np.maximum(variance, 0))
        if np.isfinite(margin).all():
            ends = as_numbers(effect - margin), as_numbers(effect + margin)
            bands.append(Band(as_numbers(x), *ends, style))  # type: ignore[arg-type]
    limits = [0, *effect, *(*(band.lower + band.upper) for band in bands)]
    panel = ChartPanel(
        "",
        scale_over(capitalised(moderator), (low, high)),
        scale_over(f"Effect on {outcome}", limits),
        curves=(trace(x[[0, -1]], effect[[0, -1]]),),
        bands=tuple(bands),
        levels=(0.0,),
        places=tuple(Mark(root, f"Boundary {root:.4g}") for root in roots),
    )
    caption = (
        f"The effect across the range of {moderator}{of_split(unit)}. It is significant where "
        "the darker band excludes zero. "
    )
    caption += (
        "Dotted lines are the Johnson-Neyman boundaries."
        if roots
        else "No Johnson-Neyman boundary lies among these values."
    )
    level = f"{100 * confidence:g}%"
    shading = f"{level} band for the whole line", f"{level} interval at each value"
    yield Sketch((*unit[1:3], "johnson-neyman"), caption, Chart((panel,), ("Effect",), shading))
