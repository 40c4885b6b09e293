"""The global maximum of the restricted likelihood over non-negative variances.

The likelihood can have several peaks, so a grid spans every scale at which it can bend, and
Newton's method climbs from each peak of the grid.
"""

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.synthesis.likelihood import derivatives, log_likelihoods
from sclang.estimators.synthesis.sample import Sample
from sclang.estimators.synthesis.weighting import WeightedFit

_GRID_RATIO = 2.0
_MOST_STEPS = 100
_MOST_HALVINGS = 30
_NEGLIGIBLE_GAIN = 1e-12


def restricted_maximum(sample: Sample, free: Mask) -> tuple[Floats, Mask]:
    """Members by (study, case) variances, zero where not `free`, and whether each is confirmed."""
    study_grid, case_grid = _grids(sample, free)
    surface = np.stack([log_likelihoods(sample, study_grid, each) for each in case_grid.T], axis=2)
    # A variance that is held at zero has only its first grid point.
    surface[~free[:, 0], 1:] = -np.inf
    surface[~free[:, 1], :, 1:] = -np.inf
    peaks = _peaks(surface)
    best = np.zeros(free.shape)
    height = np.full(len(free), -np.inf)
    confirmed = np.zeros(len(free), dtype=bool)
    while (members := np.flatnonzero(peaks.any(axis=(1, 2)))).size:
        row, column = np.divmod(peaks[members].reshape(len(members), -1).argmax(1), peaks.shape[2])
        peaks[members, row, column] = False
        start = np.stack([study_grid[members, row], case_grid[members, column]], axis=1)
        found, reached, settled = _climbed(sample.members(members), start, free[members])
        higher = reached > height[members]
        winners = members[higher]
        best[winners], height[winners] = found[higher], reached[higher]
        confirmed[winners] = settled[higher]
    return best, confirmed


def _grids(sample: Sample, free: Mask) -> tuple[Floats, Floats]:
    """From zero, in equal ratios of (variance + the smallest sampling variance that it joins)."""
    weights = sample.present / sample.variances
    floors = 1 / sample.studies.sums(weights).max(axis=1), 1 / weights.max(axis=1)
    ceiling = 4 * np.maximum(sample.estimates**2, sample.present * sample.variances).max(axis=1)
    grids = []
    for floor, varies in zip(floors, free.T, strict=True):
        span = np.log1p(ceiling / floor) * varies
        points = int(np.ceil(span.max(initial=0) / np.log(_GRID_RATIO))) + 1
        grids.append(floor[:, None] * np.expm1(span[:, None] * np.linspace(0, 1, points)))
    return grids[0], grids[1]


def _peaks(surface: Floats) -> Mask:
    """Points that no neighbour exceeds. On a boundary, only neighbours along it count."""
    padded = np.pad(surface, ((0, 0), (1, 1), (1, 1)), constant_values=-np.inf)
    by_study = surface >= np.maximum(padded[:, :-2, 1:-1], padded[:, 2:, 1:-1])
    by_case = surface >= np.maximum(padded[:, 1:-1, :-2], padded[:, 1:-1, 2:])
    peaks = by_study & by_case
    peaks[:, 0] |= by_case[:, 0] & np.isfinite(surface[:, :1, 1:]).any(axis=2)
    peaks[:, :, 0] |= by_study[:, :, 0] & np.isfinite(surface[:, 1:, :1]).any(axis=1)
    return peaks & np.isfinite(surface)


def _height(sample: Sample, components: Floats) -> Floats:
    return log_likelihoods(sample, components[:, :1], components[:, 1])[:, 0]


def _climbed(sample: Sample, start: Floats, free: Mask) -> tuple[Floats, Floats, Mask]:
    """Newton's method. A maximum is confirmed where no step gains and no direction curves up."""
    components, height = start.copy(), _height(sample, start)
    confirmed = np.zeros(len(start), dtype=bool)
    climbing = np.arange(len(start))
    for _ in range(_MOST_STEPS):
        part, here = sample.members(climbing), components[climbing]
        score, information = derivatives(WeightedFit.of(part, here))
        moving = free[climbing] & ((here > 0) | (score > 0))
        step, gain, concave = _newton_step(here, score, information, moving)
        components[climbing], height[climbing] = _stepped(part, here, step, height[climbing])
        settled = gain < _NEGLIGIBLE_GAIN
        confirmed[climbing] = settled & concave
        climbing = climbing[~settled]
        if not climbing.size:
            break
    return components, height, confirmed


def _newton_step(
    here: Floats, score: Floats, information: Floats, moving: Mask
) -> tuple[Floats, Floats, Mask]:
    """The best step that keeps both variances non-negative, and the gain that it promises."""
    score = score * moving
    information = np.where(moving[:, None] & moving[..., None], information, np.eye(2))
    scale = np.sqrt(np.abs(information.diagonal(axis1=1, axis2=2)) + np.finfo(float).tiny)
    values, vectors = np.linalg.eigh(information / scale[:, None] / scale[..., None])
    curvature = np.maximum(np.abs(values), 1e-10)[:, None]
    information = (vectors * curvature) @ vectors.mT * scale[:, None] * scale[..., None]
    inside = ((vectors / curvature) @ vectors.mT @ (score / scale)[..., None])[..., 0] / scale
    steps = [np.maximum(inside, -here)]
    for zeroed, other in ((0, 1), (1, 0)):
        step = -here
        pull = score[:, other] + information[:, other, zeroed] * here[:, zeroed]
        step[:, other] = np.maximum(pull / information[:, other, other], -here[:, other])
        steps.append(step)
    options = np.stack(steps, axis=1) * moving[:, None]
    gains = (options * (score[:, None] - options @ information / 2)).sum(axis=2)
    return (
        options[np.arange(len(here)), gains.argmax(axis=1)],
        gains.max(axis=1),
        values[:, 0] > -1e-6,
    )


def _stepped(sample: Sample, here: Floats, step: Floats, height: Floats) -> tuple[Floats, Floats]:
    """Halve each step until the likelihood does not fall by more than rounding."""
    here, height = here.copy(), height.copy()
    floor = height - 1e-12 * (np.abs(height) + sample.effect_count)
    waiting = np.arange(len(here))
    for halvings in range(_MOST_HALVINGS):
        trial = here[waiting] + step[waiting] / 2**halvings
        reached = _height(sample.members(waiting), trial)
        good = reached >= floor[waiting]
        here[waiting[good]], height[waiting[good]] = trial[good], reached[good]
        waiting = waiting[~good]
        if not waiting.size:
            break
    return here, height
