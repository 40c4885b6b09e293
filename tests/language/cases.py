"""Small made-up studies, and the specs that describe them."""

import numpy as np
import pandas as pd
import pytest

from tests.running import run

COUNTS = "recording event_count(scale = count); improvement decrease"
PERCENTS = "recording continuous(scale = percent); improvement decrease"
AB = 'baseline = "A"; treatment = "B"'
ABC = 'baseline = "A"; treatment = ["B", "C"]'
NUMBERS = ("estimate", "se", "df", "ci_lower", "ci_upper", "p_value", "bound_lower", "bound_upper")


def study(*statements, design="reversal", roles="", phases=AB, name="s"):
    body = "\n".join(statements)
    return f"""study {name} {{
      design {design}
      data {{ case = case; time = time; phase = phase; outcome = y; {roles} }}
      phases {{ {phases} }}
      {body}
    }}
    """


def table(**cases):
    """Each case is its phase labels, one letter to a session, and its outcomes."""
    return pd.DataFrame(
        {"case": case, "time": time, "phase": phase, "y": y}
        for case, (phases, outcomes) in cases.items()
        for time, (phase, y) in enumerate(zip(phases, outcomes, strict=True), 1)
    )


def simulated(seed=1, studies=1, cases=3):
    """Staggered AB series of falling counts, all from 1 to 99."""
    rng = np.random.default_rng(seed)
    parts = []
    for number in range(studies):
        effect = rng.normal(-1, 0.4)
        for at in range(cases):
            treated = np.arange(16) >= 6 + 2 * (at % 3)
            means = 40 * np.exp(treated * rng.normal(effect, 0.3) + rng.normal(0, 0.2, 16))
            series = np.where(treated, "B", "A"), rng.poisson(means).clip(1, 99)
            parts.append(table(**{f"c{at}": series}).assign(study=f"S{number}"))
    return pd.concat(parts, ignore_index=True)


def estimate(call, data, described=COUNTS, **layout):
    """The one result of a study."""
    return run(study(described, f"estimate e = {call}", **layout), s=data)["s.e"]


def numbers(rows):
    return np.array([[getattr(row, name) for name in NUMBERS] for row in rows], float)


def assert_same(rows, others, tolerance=1e-7):
    assert len(rows) > 0
    expected = pytest.approx(numbers(others), rel=tolerance, abs=tolerance, nan_ok=True)
    assert numbers(rows) == expected


def analyses(rows, wanted):
    """The rows of a reference file, in groups that each come from one analysis."""
    grouped = {}
    for row in filter(wanted, rows):
        key = tuple(row[name] for name in ("measure", "dataset", "case", "filter", "settings"))
        grouped.setdefault(key, []).append(row)
    return [pytest.param(own, id="-".join(key[:3])) for key, own in grouped.items()]


def figures(row, prefix=""):
    """A row's numbers, under the names that the reference files use."""
    found = row._asdict() | {"lower": row.bound_lower, "upper": row.bound_upper, "p": row.p_value}
    return {prefix + name: value for name, value in found.items()}


def assert_matches(found, rows):
    for row in rows:
        expected = None if row["value"] == "NA" else float(row["value"])
        assert found[row["quantity"]] == pytest.approx(expected, abs=float(row["tolerance"])), row
