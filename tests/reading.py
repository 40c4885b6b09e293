"""One small simulated study, and ways to save it."""

import csv

import numpy as np
import pytest

from tests.running import refusal, run

HEADER = ["case", "session", "phase", "score"]
STARTS = {"Ann": 4, "Bob": 6, "Cy": 8}
LENGTHS = {"Ann": 10, "Bob": 12, "Cy": 13}
ROLES = "case = case; time = session; phase = phase; outcome = score"
PHASES = 'baseline = "A"; treatment = "B"'
RESULTS = "estimate d = mean_difference(); estimate g = bc_smd(MB1)"
DIFFERENCE = "estimate d = mean_difference()"


def simulated_rows(seed=1):
    rng = np.random.default_rng(seed)
    return [
        [case, t, "AB"[t >= start], round(float(rng.normal(30 + start + 20 * (t >= start), 5)), 1)]
        for case, start in STARTS.items()
        for t in range(1, LENGTHS[case] + 1)
    ]


def as_columns(rows, header=HEADER):
    return {name: [row[at] for row in rows] for at, name in enumerate(header)}


def spec(file=None, roles=ROLES, phases=PHASES, results=RESULTS, design="multiple_baseline"):
    source = f'"{file}"' if file else ""
    return f"""study s {{
      design {design}
      data {source} {{ {roles} }}
      phases {{ {phases} }}
      {results}
    }}"""


def read(path, **parts):
    return run(spec(path.name, **parts), path.parent)


def refused(path, **parts):
    return refusal(spec(path.name, **parts), path.parent)


def figures(results):
    return [
        (row.case, row.quantity, *np.array([row.estimate, row.se], float)) for row in results.rows
    ]


def assert_same(results, rows=None, /, **parts):
    """As from the same rows in a dict of columns."""
    clean = run(spec(**parts), s=as_columns(rows or simulated_rows()))
    assert len(results.rows) == len(clean.rows) > 0
    for found, wanted in zip(figures(results), figures(clean), strict=True):
        assert found[:2] == wanted[:2]
        assert found[2:] == pytest.approx(wanted[2:], nan_ok=True)


def save_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def save_xlsx(path, sheets, dress=None):
    """`dress` may change the workbook before it is saved."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if dress:
        dress(book)
    book.save(path)
    return path
