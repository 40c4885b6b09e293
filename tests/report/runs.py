"""Results that several formats are tried on."""

from functools import cache

import numpy as np

import sclang
from tests.running import SPECS

RIGHT_TO_LEFT = "\u05d3\u05e0\u05d9 \u05db\u05d4\u05df"
LABELS = [
    "<script>alert(1)</script>",
    '"><img src=missing.png onerror=alert(1)>',
    "</style></table><!--",
    "<r>rich</r>",
    "{{ 7 * 7 }} &amp; $x^2$",
    "a|b \\| *c* _d_ ~~e~~ `f` [g](h) #",
    "=1+1",
    "+A1",
    "-A1",
    "@SUM(A1)",
    "{=A1}",
    "https://example.invalid/a www.example.invalid",
    "007",
    "_x0041_",
    "W" * 400,
    RIGHT_TO_LEFT,
    "\u0645\u06cc\u200c\u0631\u0648\u0645",
    "Jos\u00e9 \u5f20\u4f1f",
]
# As given, and as shown.
CONTROLLED = {"bell\x1b[2Jhere": "bell [2Jhere", "turn\u202eback": "turn back"}
SHOWN = {*LABELS, *CONTROLLED.values()}

STUDY = """study {name} {{
  design reversal
  data {file} {{ {roles} case = case; time = time; phase = phase; outcome = outcome }}
  phases {{ baseline = "A"; treatment = "B" }}
  improvement increase
  {results}
}}
"""


def study(name="s", file="", roles="", results="estimate d = nap()"):
    return STUDY.format(name=name, file=file and f'"{file}"', roles=roles, results=results)


def simulated(cases, seed=1):
    phases = [*"AAAABBBB"] * len(cases)
    noise = np.random.default_rng(seed).poisson(10, len(phases)).tolist()
    return {
        "case": [case for case in cases for _ in range(8)],
        "time": [*range(1, 9)] * len(cases),
        "phase": phases,
        "outcome": [own + 4.0 * (phase == "B") for own, phase in zip(noise, phases, strict=True)],
    }


@cache
def example(name):
    return sclang.load(SPECS / f"{name}.sc").run()


@cache
def hostile():
    """The labels reach tables, figures, sentences, messages and the spec."""
    cases = [*LABELS, *CONTROLLED]
    table = simulated(cases)
    broken = simulated(cases) | {"phase": table["case"]}
    comments = "".join(f"# {label}\n" for label in (*LABELS, "```", "</pre>"))
    text = comments + study() + study("broken")
    return sclang.compile(text).run({"s": table, "broken": broken}, strict=False)
