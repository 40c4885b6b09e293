"""The true value of each estimand in simulated data, in the shape of its estimate.

Within a series it is the causal effect: what the treated sessions are, against what they would
have been without treatment. So an analysis that ignores a trend shows its bias.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate
from sclang.routines import scales
from sclang.routines.case_level.pairs import Pairs
from sclang.routines.findings import Answer, Each, Findings, gather
from sclang.routines.horizon import Declared, find_horizon
from sclang.routines.simulation.interval_records import RecordSample
from sclang.routines.simulation.normal import Normal
from sclang.routines.simulation.single_case import Sample
from sclang.routines.simulation.streams import behavior
from sclang.tables.observations import Observations
from sclang.tables.units import Unit


def between_case(sample: Sample, study: Observations, times: Declared) -> Answer:
    unit = study.units[0].split
    source, value = sample.sources[unit], np.nan
    if isinstance(source, Normal):
        start, end = map(study.clock.occasion, find_horizon(study, times)[:2])
        value = source.population.smd(source.panel, start, end)
    return [
        Findings([unit], Estimate(np.full((1, 1), value)), None, study.measurement.improvement[:1])
    ]


def difference(sample: Sample, pairs: Pairs) -> Answer:
    treated, untreated = under_treatment(sample, pairs, "score")
    return pairs.answer(Estimate(treated - untreated), "")


def within_case_smd(sample: Sample, pairs: Pairs, sd: str) -> Answer:
    treated, untreated = under_treatment(sample, pairs, "score")
    variances = under_treatment(sample, pairs, "error_variance")
    variance = np.where((sd == "baseline") | (variances[0] == variances[1]), variances[1], np.nan)
    return pairs.answer(Estimate((treated - untreated) / np.sqrt(variance)), "")


def all_pairs(sample: Sample, pairs: Pairs, index: str) -> Answer:
    """Known for normal outcomes only."""
    treated, untreated = under_treatment(sample, pairs, "score")
    spread = np.sqrt(sum(under_treatment(sample, pairs, "error_variance")))
    signs = pairs.data.measurement.improvement[pairs.series, None]
    nap = special.ndtr(signs * (treated - untreated) / spread)
    return pairs.answer(Estimate(nap if index == "nap" else 2 * nap - 1), "", improvement=1)


@np.errstate(all="ignore")
def log_ratio(
    sample: Sample, pairs: Pairs, quantity: str, link: str, absent: bool, times: Declared | None
) -> Answer:
    values = np.array(under_treatment(sample, pairs, quantity, times))
    is_score = quantity == "score" or not sample.data.study.has_streams
    if is_score:
        values /= np.nan_to_num(scales.ceiling(pairs.data), nan=1)[pairs.series, None]
    if absent:
        values = 1 - values
    treated, untreated = special.logit(values) if link == "logit" else np.log(values)
    contrast = untreated - treated if quantity == "interim" else treated - untreated
    return pairs.answer(Estimate(contrast), "")


def of_sessions(sample: RecordSample, quantity: str) -> Answer:
    """Incidence is per minute."""
    values = behavior(quantity, sample.stream, sample.factors)
    estimate = Estimate(values * (60 if quantity == "incidence" else 1))
    return [Findings(sample.data.units, estimate, None, np.zeros(len(values)))]


def average(block: str, truths: tuple[Answer | Each | None, ...]) -> Answer:
    """The mean over the units, and over the batch where they are drawn afresh each time."""
    parts = [*gather(truth) for truth in truths if truth is not None]
    parts = [part for part in parts if not part.refusal]  # These are not pooled either.
    values = [
        np.mean(part.estimate.value, axis=1) for part in parts if part.estimate.value is not None
    ]
    value = np.concatenate(values).mean() if values and None not in truths else np.nan
    return (
        [replace(parts[0], units=[Unit(block)], estimate=Estimate(np.full((1, 1), value)))]
        if parts
        else []
    )


@np.errstate(all="ignore")
def under_treatment(
    sample: Sample, pairs: Pairs, quantity: str, times: Declared | None = None
) -> tuple[Floats, Floats]:
    """Means over each comparison's treated sessions, or over those at the follow-up time."""
    data, rows = pairs.data, pairs.rows
    chosen = data.treated[rows]
    if times is not None:
        chosen = chosen & _at_follow_up(data, times)[rows]
    places, owners = data.table.rows[rows[chosen]], pairs.owners[chosen]
    present, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    means = np.full((2, len(pairs.units), pairs.batch), np.nan)
    for mean, values in zip(means, sample.truth(quantity), strict=True):
        if len(present):
            mean[present] = np.add.reduceat(values[places], firsts) / counts[:, None]
    return means[0], means[1]


def _at_follow_up(data: Observations, times: Declared) -> Mask:
    found = []
    wholes = (data.whole or data).splits()
    for unit, study in data.splits().items():
        begins = np.diff(2 * study.series + study.treated, prepend=-1) != 0
        elapsed = study.time - study.time[np.flatnonzero(begins)[begins.cumsum() - 1]]
        horizon = find_horizon(wholes[unit], times)
        wanted = horizon.end - horizon.start - wholes[unit].clock.step
        found.append(np.isclose(elapsed, wanted))
    return np.concatenate(found)
