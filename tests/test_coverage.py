"""docs/coverage.md leaves out no estimand, and shows what its command prints."""

from dataclasses import replace

import pytest

from benchmarks.coverage.measuring import Drawn
from benchmarks.coverage.tables import TABLES, lines
from sclang.vocabulary import library
from tests.running import ROOT

PAGE = (ROOT / "docs" / "coverage.md").read_text(encoding="utf-8")
SETTINGS = [setting for settings in TABLES.values() for setting in settings]
WITHOUT_INFERENCE = {
    *("tau_u", "pnd", "pem", "pand", "ird", "design_standards", "criterion_adherence"),
    *("robustness_value", "theoretical_model", "observational_model", "split_components"),
    *("simulate", "expected_outcome", "expected_overlap"),
    *("multisite_trial", "cluster_trial", "cheapest_plan", "strongest_plan"),
}


def test_every_estimand_with_an_interval_or_test_is_measured():
    measured = {target.call.partition("(")[0] for own in SETTINGS for target in own.targets}
    assert measured == set(library.names("estimand")) - WITHOUT_INFERENCE


def test_every_setting_runs_and_is_on_the_page():
    for setting in SETTINGS:
        few = replace(setting, replicates=6 if isinstance(setting, Drawn) else 20)
        assert f"| {setting.data} | `{setting.targets[0].call}`" in PAGE
        assert all(f"`{line.call}`" in PAGE and line.missing < 1 for line in few.measure())


@pytest.mark.parametrize("word", ["Normal, 5 + 10", "Counted", "3 cases, ABAB", "10 against 30"])
def test_the_page_shows_what_is_printed(word):
    rows = [line for line in lines([word]) if line.startswith("|")]
    assert rows
    assert "\n".join(rows) in PAGE
