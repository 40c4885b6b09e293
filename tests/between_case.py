"""Simulated studies as tables, and short specs for them, for the between-case tests."""

import numpy as np
import pandas as pd

from tests.running import refusal, run


def simulated(cases=6, sessions=16, seed=0, phases=None, series=1, clusters=1):
    """A multiple baseline, or with `phases` such as "ABAB" a reversal. The effect is about 1."""
    rng = np.random.default_rng(seed)
    time, parts = np.arange(1, sessions + 1), []
    starts = np.linspace(0.3 * sessions, 0.75 * sessions, cases * series).round()
    of_cluster, of_case = rng.normal(size=clusters), rng.normal(size=cases)
    for at, start in enumerate(starts):
        case = at // series
        cluster = case * clusters // cases
        treated = time >= start
        if phases:
            treated = np.array(list(phases))[(time - 1) * len(phases) // sessions] == "B"
        errors = rng.normal(size=sessions)
        for row in range(1, sessions):
            errors[row] = 0.3 * errors[row - 1] + 0.95 * errors[row]
        level, effect, slope = rng.normal([0, 1.5, 0], [0.5, 0.6, 0.06])
        mean = of_cluster[cluster] + of_case[case] + level + effect * treated + slope * time
        columns = {
            "cluster": f"school {cluster + 1}",
            "case": f"pupil {case + 1}",
            "series": f"setting {at % series + 1}",
            "time": time,
            "phase": np.where(treated, "B", "A"),
            "outcome": 40 + 5 * (mean + errors),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def spec(body, design="multiple_baseline", roles="", phases='baseline = "A"; treatment = "B"'):
    """A body that is only a call becomes the result `g`."""
    body = body if "estimate " in body or "check " in body else f"estimate g = {body}"
    return f"""study s {{
      design {design}
      data {{ case = case; time = time; phase = phase; outcome = outcome; {roles} }}
      phases {{ {phases} }}
      {body}
    }}"""


def own(model, *arguments):
    """The body that estimates `g` from a model with these clauses."""
    return f"model own {{ {model} }}; estimate g = bc_smd({', '.join(['own', *arguments])})"


def fitted(table, body="bc_smd(MB1)", **declared):
    return run(spec(body, **declared), s=table)["s.g"]


def refused(table, body="bc_smd(MB1)", **declared):
    """The one error, as its code and all its words."""
    (found,) = refusal(spec(body, **declared), s=table)
    return found.code, f"{found.message}; {found.help}"


def headline(result):
    return result.estimate, result.se, result.df
