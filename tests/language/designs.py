"""A small simulated table for each kind of binder, with a spec that reads it."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from tests.language.cases import numbers
from tests.running import run

_RANDOM = np.random.default_rng(4)
GROUPS = 'groups { control = "c"; treatment = "t" }'
PHASES = 'phases { baseline = "c"; treatment = "t" }'


class Design(NamedTuple):
    """`y` is the column that holds the outcome, and `arm` one of labels."""

    opening: str
    roles: dict[str, str]
    rest: str
    table: pd.DataFrame

    def spec(self, **roles):
        entries = "; ".join(f"{role} = {own}" for role, own in (self.roles | roles).items() if own)
        return f"{self.opening}\n data {{ {entries} }}\n {self.rest} }}"

    def run(self, source=None, **roles):
        return run(self.spec(**roles), s=self.table if source is None else source)


def _crossed(**levels):
    table = pd.DataFrame(product(*levels.values()), columns=list(levels))
    return table.assign(y=_RANDOM.normal(20, 4, len(table)).round(1))


def _study(design):
    return f"study s {{ design {design}"


_PEOPLE = _crossed(arm="ct", who=range(1, 9)).assign(x=_RANDOM.normal(size=16).round(2))
_SERIES = _crossed(who="abc", k=range(1, 13))
_SERIES["arm"] = np.where(_SERIES.k > _SERIES.who.map({"a": 4, "b": 6, "c": 8}), "t", "c")
_MARKS = _crossed(arm="ctu", who=range(1, 9))

DESIGNS = {
    "series": Design(
        _study("multiple_baseline"),
        {"case": "who", "time": "k", "phase": "arm", "outcome": "y"},
        f"{PHASES}; improvement increase; estimate e = nap()",
        _SERIES,
    ),
    "reported phases": Design(
        _study("multiple_baseline"),
        {"case": "who", "phase": "arm", "mean": "y", "sd": "x", "count": "n"},
        f"{PHASES}; estimate e = mean_difference()",
        _crossed(arm="ct", who="abc").assign(x=2.5, n=6),
    ),
    "trial": Design(
        _study("randomized"),
        {"group": "arm", "outcome": "y", "pretest": "x"},
        f"{GROUPS}; estimate e = average_effect()",
        _PEOPLE,
    ),
    "pairs": Design(
        _study("matched_pairs"),
        {"pair": "who", "group": "arm", "outcome": "y"},
        f"{GROUPS}; estimate e = average_effect() given ignorability",
        _PEOPLE,
    ),
    "reported groups": Design(
        _study("randomized"),
        {"group": "arm", "mean": "y", "sd": "x", "count": "n"},
        f"{GROUPS}; estimate e = standardized_difference()",
        _crossed(arm="ct").assign(x=2.5, n=20),
    ),
    "ratings": Design(
        _study("generalizability(object = essay, facets = [marker])"),
        {"essay": "who", "marker": "arm", "outcome": "y"},
        "estimate e = reliability(marker = 2)",
        _MARKS.assign(y=_MARKS.y + 3 * _MARKS.who),
    ),
    "intervals": Design(
        _study("interval_records"),
        {"time": "arm", "interval": "k", "outcome": "y"},
        "recording momentary(session = 10 min, intervals = 40)\n"
        "estimate e = session_prevalence() given exponential(duration), exponential(interim)",
        _crossed(arm="ct", k=range(1, 41)).assign(y=_RANDOM.integers(2, size=40).repeat(2)),
    ),
    "estimates": Design(
        "synthesis s {",
        {"study": "arm", "estimate": "y", "se": "x"},
        "estimate e = pool()",
        _crossed(arm="ctuvwz").assign(x=[1, 2, 1.5, 3, 2, 1]),
    ),
}


def assert_alike(found, expected):
    np.testing.assert_allclose(numbers(found.rows), numbers(expected.rows), 1e-6, 1e-8)


def counts(results):
    """Those that are not zero. They must add up."""
    (account,) = results.accounts
    names = ("padding", "filtered", "ignored", "missing", "unusable", "used", "incomplete")
    found = {name: getattr(account, name) for name in names if getattr(account, name)}
    assert sum(found.values()) - account.incomplete == account.read
    return found
