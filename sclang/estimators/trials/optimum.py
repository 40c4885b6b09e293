"""The cheapest plan that reaches a power, and the most powerful plan within a budget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from math import ceil, inf

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.reliability.bounds import Region
from sclang.estimators.reliability.decision import Measurement, variance_weights
from sclang.estimators.reliability.plans import LARGEST_COUNT, Plan, check_plan
from sclang.estimators.trials.designs import Number, Trial, TrialError
from sclang.estimators.trials.power import UnreachableError, check_target
from sclang.estimators.trials.search import lowest


@dataclass(frozen=True)
class Costs:
    """The cost of a site (or cluster), of a unit in it, and of measuring one unit.

    `measuring` prices each cell of a term: `rater` is paid per rater of a unit, `rater:day` per
    visit, `segment` per segment of every day, and `rater:segment` per rating.
    """

    site: float = 0.0
    unit: float = 0.0
    measuring: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Optimum:
    """The chosen counts. Where reliability is bounded, it and the power are the lower bounds."""

    counts: Mapping[str, int]
    cost: float
    power: float
    reliability: float


def cheapest_plan(
    trial: Trial,
    costs: Costs,
    target: float,
    vary: Mapping[str, int | None],
    measurement: Measurement | None = None,
) -> Optimum:
    """`vary` names the counts to choose, each with its largest value or None. Ties go to power."""
    space = _Space(trial, costs, vary, measurement)
    check_target(trial, target)
    found = space.best(lambda cost, power: (np.where(power >= target, cost, inf), -power))
    if found is None:
        limit = space.best(lambda cost, power: (-power, cost), corner=True)
        most = limit.power if limit else 0.0
        raise UnreachableError(
            f"No plan gives power {target:g}: with {', '.join(vary)} at their largest, power is "
            f"at most {most:.4g}. Lower the power or let more vary.",
            "power",
            most,
        )
    return found


def strongest_plan(
    trial: Trial,
    costs: Costs,
    budget: float,
    vary: Mapping[str, int | None],
    measurement: Measurement | None = None,
) -> Optimum:
    """The most power for at most `budget`. Ties go to the cheaper plan."""
    space = _Space(trial, costs, vary, measurement)
    found = space.best(
        lambda cost, power: (np.where((cost <= budget) & (power > 0), -power, inf), cost)
    )
    if found is None:
        smallest = space.best(lambda cost, power: (np.where(power > 0, cost, inf), -power))
        if smallest is None:
            raise TrialError("No plan within these limits allows a test. Raise them.", trial.outer)
        raise UnreachableError(
            f"The smallest plan costs {smallest.cost:,.10g}, which is over the budget of "
            f"{budget:,.10g}. Raise the budget, or let more counts vary.",
            "budget",
            0.0,
        )
    return found


class _Space:
    """The plans to choose among. A point has each count in multiples of its step."""

    def __init__(
        self,
        trial: Trial,
        costs: Costs,
        vary: Mapping[str, int | None],
        measurement: Measurement | None,
    ) -> None:
        self._trial, self._costs, self._measurement = trial, costs, measurement
        self._names = list(vary)
        self._sizes = [name for name in (trial.outer, trial.inner) if name in trial.ranges()]
        smallest = self._smallest_counts()
        for name, largest in vary.items():
            if name not in smallest:
                raise TrialError(
                    f"No count called {name} can vary here. Choose among {', '.join(smallest)}.",
                    name,
                )
            least = smallest[name][0]
            if largest is not None and not least <= largest <= LARGEST_COUNT:
                raise TrialError(
                    f"The limit on {name} must be at least {least} and at most {LARGEST_COUNT:,}.",
                    name,
                )
        if not vary:
            raise TrialError(f"Say which of {', '.join(smallest)} may vary.", "vary")
        trial.check(tuple(name for name in self._sizes if name in vary))
        for name, price in {"site": costs.site, "unit": costs.unit, **costs.measuring}.items():
            if not 0 <= price < inf:
                raise TrialError(f"The cost of {name} must be at least 0, not {price:g}.", name)
        if costs.measuring and not measurement:
            raise TrialError(
                f"The cost names {', '.join(costs.measuring)}, but the trial has no plan of "
                "measurement. Give its reliability as a result of reliability(), or give one "
                "number as the cost.",
                "unit_cost",
            )
        self._steps = np.array([smallest[name][1] for name in vary])
        self._least = np.array([smallest[name][0] for name in vary]) // self._steps
        self._most = np.array([int(n or LARGEST_COUNT) for n in vary.values()]) // self._steps
        self._worst_cases: list[Floats] = []
        if measurement:
            check_plan(measurement.known.design, self._plan(measurement, self._most))
            if measurement.known.values.shape[1] > 1 or measurement.known.failures:
                raise TrialError("Planning needs the components of one successful fit.", "costs")
            self._region = Region(measurement.known, 0, measurement.claims)
            self._add_worst_case(measurement, self._least)
            if self._reliability(self._least) < 1e-12:
                raise UnreachableError(
                    "Reliability may be 0 under every plan, so none is better than another. "
                    "Add claims that keep the true variance above 0 and limit the error.",
                    "trial",
                    trial.alpha,
                )
        for name, more in zip(vary, np.eye(len(vary), dtype=np.intp), strict=True):
            if vary[name] is None and self._cost(self._least + more) == self._cost(self._least):
                raise TrialError(f"{name} costs nothing. Give it a cost or a largest value.", name)

    def best(
        self, score: Callable[[Floats, Floats], tuple[Floats, Floats]], corner: bool = False
    ) -> Optimum | None:
        """The plan with the lowest scores of cost and power; with `corner`, the largest plan."""

        def scores(low: Integers, high: Integers) -> tuple[Floats, Floats]:
            first, second = score(self._cost(low), self._power(high))
            return np.where(self._staffed(low, high), first, inf), second

        # The search takes the least reliability over the worst cases met so far, which can only
        # flatter a plan. If the winner has no worse case, nothing can beat it.
        while True:
            point = self._most if corner else lowest(scores, self._least, self._most)
            if point is None:
                return None
            if not (self._measurement and self._add_worst_case(self._measurement, point)):
                counts = {name: int(count) for name, count in self._counts(point).items()}
                figures = self._cost(point), self._power(point), self._reliability(point)
                return Optimum(counts, *map(float, figures))

    def _smallest_counts(self) -> dict[str, tuple[int, int]]:
        """The least value and the step of each count that may vary."""
        ranges = {name: self._trial.ranges()[name] for name in self._sizes}
        smallest = {name: (ceil(r.least / r.step) * r.step, r.step) for name, r in ranges.items()}
        if self._measurement:
            design, sparse = self._measurement.known.design, self._measurement.plan.sparse
            for name in design.names:
                if name not in design.measured | design.fixed:
                    smallest[name] = (sparse.count if sparse and sparse.facet == name else 1, 1)
        return smallest

    def _counts(self, point: Integers) -> dict[str, Number]:
        return dict(zip(self._names, (point.T * self._steps).T.astype(float), strict=True))

    def _plan(self, measurement: Measurement, point: Integers) -> Plan:
        counts = {n: count for n, count in self._counts(point).items() if n not in self._sizes}
        return replace(measurement.plan, counts={**measurement.plan.counts, **counts})

    def _sized(self, point: Integers) -> Trial:
        return replace(
            self._trial, **{n: c for n, c in self._counts(point).items() if n in self._sizes}
        )

    def _cost(self, point: Integers) -> Floats:
        trial, unit = self._sized(point), self._costs.unit + np.zeros(point.shape[1:])
        if self._measurement:
            design, plan = self._measurement.known.design, self._plan(self._measurement, point)
            for term, price in self._costs.measuring.items():
                unit = unit + price * plan.cells(design, term)
        units = getattr(trial, trial.inner) if trial.inner in self._sizes else 1
        # Rounding lets plans of equal cost tie, and a plan of exactly the budget fit.
        return np.round(getattr(trial, trial.outer) * (self._costs.site + units * unit), 6)

    def _power(self, point: Integers) -> Floats:
        trial = replace(self._sized(point), reliability=self._reliability(point))
        return np.round(trial.rejection_rate(), 12) + np.zeros(point.shape[1:])

    def _reliability(self, point: Integers) -> Number:
        if not self._measurement:
            return self._trial.reliability
        true, whole = self._weights(self._measurement, point)
        cases = np.array(self._worst_cases)
        return ((cases @ true) / (cases @ whole)).min(axis=0)

    def _weights(self, measurement: Measurement, point: Integers) -> tuple[Floats, Floats]:
        plan = self._plan(measurement, point)
        return variance_weights(measurement.known, plan, measurement.relative)

    def _add_worst_case(self, measurement: Measurement, point: Integers) -> bool:
        """Keep the variances that are worst for a plan, if they are worse than those kept."""
        worst = self._region.extreme(*self._weights(measurement, point), 1)
        if self._worst_cases and worst.ratio > self._reliability(point) - 1e-12:
            return False
        self._worst_cases.append(worst.variances)
        return True

    def _staffed(self, low: Integers, high: Integers) -> Number:
        """Whether a box may hold a sparse plan in which every day, say, has a rater."""
        if not self._measurement or not (sparse := self._measurement.plan.sparse):
            return True
        fewest, most = (self._plan(self._measurement, point).counts for point in (low, high))
        return sparse.count * most[sparse.per] >= fewest[sparse.facet]
