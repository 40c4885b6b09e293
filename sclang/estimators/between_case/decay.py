"""The profile likelihood of the decay omega (section 3.3.6), for every member of a batch."""

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.between_case.matrices import mixed_model
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.estimators.mixed.algebra import blocks, quietly
from sclang.estimators.mixed.fit import MixedFit
from sclang.estimators.panel import Panel

# The search is over the slowness -log(1 - omega), in which the profile is evenly smooth.
_SLOWEST = 4.5
_GRID_POINTS = 16
_REFINING_SPACINGS = (0.1, 0.02, 0.004)
_ROOT_ROUNDS = 6


class DecayProfile:
    """The decay at the peak of each member's profile, and on request the interval around it."""

    @quietly
    def __init__(self, panel: Panel, model: HierarchicalModel, outcomes: Floats) -> None:
        self._panel, self._model, self._outcomes = panel, model, outcomes
        self._grid = np.linspace(0, _SLOWEST, _GRID_POINTS)
        self._heights = self._profile(self._grid[:, None].repeat(outcomes.shape[1], axis=1))
        best = self._grid[self._heights.argmax(axis=0)]
        for spacing in _REFINING_SPACINGS:
            best = self._refine(best, spacing)
        self._best = best
        self.decay: Floats = -np.expm1(-best)
        self.at_limit = best >= _SLOWEST

    @quietly
    def interval(self, peak: Floats, confidence: float) -> tuple[Floats, Floats]:
        """The outermost decays that the likelihood ratio test keeps; 0 or 1 if it rejects none."""
        reach = special.ndtri((1 + confidence) / 2)

        def excess(heights: Floats) -> Floats:
            """Nearly linear in the slowness on each side of the peak, and zero at the limits."""
            return np.sqrt(2 * np.clip(peak - heights, 0, 1e6)) - reach

        grid = np.vstack([self._grid[:, None].repeat(len(peak), axis=1), self._best])
        excesses = np.vstack([excess(self._heights), np.full(len(peak), -reach)])
        order = grid.argsort(axis=0)
        grid, excesses = (np.take_along_axis(part, order, 0) for part in (grid, excesses))
        kept = excesses <= 0
        inner = np.array([kept.argmax(axis=0), _GRID_POINTS - kept[::-1].argmax(axis=0)])
        outer = np.clip(inner + np.array([[-1], [1]]), 0, _GRID_POINTS)
        members = np.arange(len(peak))
        inside, below = grid[inner, members], excesses[inner, members]
        outside, above = grid[outer, members], excesses[outer, members]
        for _ in range(_ROOT_ROUNDS):
            share = np.nan_to_num(below / (below - above), posinf=0, neginf=0)
            limits = inside + (outside - inside) * share
            found = excess(self._profile(limits))
            within = found <= 0
            inside, below = np.where(within, limits, inside), np.where(within, found, below)
            outside, above = np.where(within, outside, limits), np.where(within, above, found)
        limits = np.where(inner == outer, [[0], [1]], -np.expm1(-limits))
        lower, upper = np.where(np.isnan(peak), np.nan, limits)
        return lower, upper

    def _refine(self, best: Floats, spacing: float) -> Floats:
        """The vertex of the parabola through three points around `best`."""
        centre = np.clip(best, spacing, _SLOWEST - spacing)
        before, middle, after = self._profile(centre + spacing * np.array([[-1], [0], [1]]))
        bend = np.maximum(2 * middle - before - after, 1e-12)
        move = np.clip(np.nan_to_num((after - before) / (2 * bend)), -3, 3)
        return np.clip(centre + spacing * move, 0, _SLOWEST)

    def _profile(self, slowness: Floats) -> Floats:
        """The highest log likelihood at (point, member); minus infinity where there is none."""
        heights = np.empty(slowness.shape)
        for block in blocks(slowness.shape[1], len(slowness) * len(self._outcomes)):
            decays = -np.expm1(-slowness[:, block])
            design = mixed_model(self._panel, self._model, decays.ravel())
            fit = MixedFit(design, np.tile(self._outcomes[:, block], len(slowness)))
            heights[:, block] = fit.peak.reshape(decays.shape)
        return np.where(np.isnan(heights), -np.inf, heights)
