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


def settings_in(text):
    """What a reference file writes as `name=value; name=value`."""
    return dict(part.strip().partition("=")[::2] for part in text.split(";"))


def settings_of(row):
    return settings_in(row["settings"])


def dataset(name, query="", kind="single_case"):
    import pandas as pd

    table = pd.read_csv(SHARED / "data" / kind / f"{name}.csv")
    return table.query(query) if query else table
