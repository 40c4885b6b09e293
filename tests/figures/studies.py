"""Simulated studies of each design, and their figures."""

from datetime import date, timedelta

import numpy as np

from tests.running import run

ROLES = "case = case; time = time; phase = phase; outcome = outcome"
HOSTILE = [
    "$5 a day, or $\\frac{1}{2}$",
    "</text><script>alert(1)</script> & co",
    "A name that goes on and on " * 30 + "to end in 7",
    "W" * 90,
    "山田 太郎",
    "محمد عبد الله",
    "Ζωή Ægir Begoña Дмитрий",
    "bell\x07 and \u202eturned 😀",
]


def figures(text, **tables):
    """The results of a spec, and its exhibits by name."""
    results = run(text, **tables)
    return results, {exhibit.name: exhibit for exhibit in results.record.exhibits}


def single_case(design, table, rest="", roles="", treatment='"B"', baseline='"A"'):
    return figures(
        f"""study s {{
          design {design}
          data {{ {ROLES}; {roles} }}
          phases {{ baseline = {baseline}; treatment = {treatment} }}
          {rest}
        }}""",
        s=table,
    )


def series(phases, seed=0):
    """`phases` give each case's labels, session by session. A dot is a session with no row."""
    rng = np.random.default_rng(seed)
    rows = []
    for case, labels in phases.items():
        level = rng.uniform(8, 20)
        for time, label in enumerate(labels, 1):
            mean = level + time / 4 + {"A": 0, "C": 25}.get(label, 14)
            rows += [(case, time, label, float(rng.poisson(mean)))] * (label != ".")
    columns = map(list, zip(*rows, strict=True))
    return dict(zip(("case", "time", "phase", "outcome"), columns, strict=True))


def staggered(names, sessions=20, seed=0):
    """Cases start treatment in the reverse of the order in which they are named."""
    starts = np.linspace(sessions - 5, 4, len(names)).round().astype(int)
    labels = ["A" * start + "B" * (sessions - start) for start in starts]
    return series(dict(zip(names, labels, strict=True)), seed)


def on_school_days(table, first=date(2024, 12, 2)):
    days = [first + timedelta(7 * ((t - 1) // 5) + (t - 1) % 5) for t in table["time"]]
    return table | {"time": [day.isoformat() for day in days]}


def review(studies, cases=4):
    parts = [
        staggered([f"Case {n + 1}" for n in range(cases)], seed=at) for at in range(len(studies))
    ]
    table = {name: [cell for part in parts for cell in part[name]] for name in parts[0]}
    return table | {
        "paper": [own for own, part in zip(studies, parts, strict=True) for _ in part["case"]]
    }


def people(count=400, seed=0):
    rng = np.random.default_rng(seed)
    score, age, noise = rng.normal(size=(3, count))
    group = rng.random(count) < 1 / (1 + np.exp(-score))
    took = rng.random(count) < np.where(score < 0, 0.85, 0.1)
    return {
        "score": 50 + 10 * score,
        "age": age,
        "group": np.where(group, "t", "c"),
        "took": took.astype(float),
        "y": 20 + 3 * score + age + group * (1 + 2 * score) + 2 * noise,
        "jumping": 20 + 3 * score + score**2 + 4 * took + noise,
    }


def group_design(design, roles, result, table):
    groups = 'groups { control = "c"; treatment = "t" }' * ("group" in roles)
    text = f"study s {{ design {design}\n data {{ {roles} }}\n {groups}\n estimate e = {result} }}"
    return figures(text, s=table)
