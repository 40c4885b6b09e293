"""Makes the simulated data of the group designs in specs/: `python specs/generators/groups.py`."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator


def save(name: str, **columns: Any) -> None:
    path = Path(__file__).parents[1] / f"{name}_simulated.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = zip(*columns.values(), strict=True)
        csv.writer(file, lineterminator="\n").writerows([list(columns), *rows])


def whole(values: Any) -> Any:
    return np.rint(values).astype(int)


def lords_paradox(rng: Generator, n: int = 200) -> None:
    """The programme adds 3 points, and its pupils start 12 behind. Tests have reliability 0.6."""
    enrolled = np.arange(n) % 2
    ability = rng.normal(100 - 12 * enrolled, 60**0.5)
    save(
        "lords_paradox",
        pupil=np.arange(1, n + 1),
        programme=np.where(enrolled, "enrolled", "not enrolled"),
        autumn=whole(rng.normal(ability, 40**0.5)),
        spring=whole(rng.normal(ability + 5 + 3 * enrolled, 40**0.5)),
    )


def tutoring(rng: Generator, n: int = 160) -> None:
    """Attending adds 8 points, half through practice. Weaker pupils tend to stay away."""
    offered, ability = rng.permutation(n) % 2, rng.normal(size=n)
    attended = offered * (ability + rng.normal(size=n) > -1)
    practice = rng.normal(5 + 2 * attended, 1.5).clip(0)
    after = whole(rng.normal(40 + 7 * ability + 4 * attended + 2 * practice, 4)).astype(object)
    after[rng.choice(n, 3, replace=False)] = ""
    save(
        "tutoring",
        pupil=np.arange(1, n + 1),
        school=rng.choice(["Ash", "Birch", "Cedar", "Elm"], n),
        offer=np.where(offered, "tutoring", "waitlist"),
        attended=np.where(attended, "yes", "no"),
        practice=practice.round(1),
        before=whole(rng.normal(42 + 7 * ability, 4)),
        after=after,
    )


def screening(rng: Generator, n: int = 600) -> None:
    """Those who score below 40 get support, which adds 6 points."""
    score = rng.normal(45, 12, n).round(1)
    save("screening", score=score, later=whole(rng.normal(20 + 0.7 * score + 6 * (score < 40), 5)))


def attendance(rng: Generator, schools: int = 40, years: int = 4) -> None:
    """Mentoring, begun in the third year, adds 2 points to the attendance rate."""
    school, year = np.divmod(np.arange(schools * years), years)
    mentored, size = school < 14, rng.normal(400, 80, schools)[school]
    level = rng.normal(90, 2, schools)[school] - 2 * mentored + 0.3 * year
    save(
        "attendance",
        school=school + 1,
        mentored=mentored.astype(int),
        size=whole(size),
        year=2021 + year,
        rate=rng.normal(level + 2 * mentored * (year > 1), 1).round(1),
    )


def trials(rng: Generator, sizes: tuple[int, ...] = (18, 25, 40, 32)) -> None:
    """The summaries that four trials might report of an effect of about 0.8 SD."""
    arms = {
        prefix: [rng.normal(50 + gain, 10, size) for size in sizes]
        for prefix, gain in (("", 8), ("control_", 0))
    }
    columns: dict[str, Any] = {"trial": [f"Trial {letter}" for letter in "ABCD"]}
    for prefix, samples in arms.items():
        columns[f"{prefix}mean"] = [own.mean().round(1) for own in samples]
        columns[f"{prefix}sd"] = [own.std(ddof=1).round(1) for own in samples]
        columns[f"{prefix}n"] = sizes
    save("trials", **columns)


if __name__ == "__main__":
    lords_paradox(np.random.default_rng(1))
    tutoring(np.random.default_rng(2))
    screening(np.random.default_rng(3))
    attendance(np.random.default_rng(4))
    trials(np.random.default_rng(5))
