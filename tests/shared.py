"""The published data and reference figures, which live beside the checkout and not in it."""

import csv
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the published data and reference figures (../shared) are absent"
)


def reference(name):
    """The rows of a reference file; none where the folder is absent."""
    if not SHARED.is_dir():
        return []
    with (SHARED / "reference" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def dataset(name, query=""):
    import pandas as pd

    table = pd.read_csv(SHARED / "data" / "single_case" / f"{name}.csv")
    return table.query(query) if query else table
