"""One bad cell costs its own study, whatever the design."""

import numpy as np
import pytest

from tests.running import refusal, run

TRIALS = """study s {
  design randomized
  data { study = paper; group = arm; outcome = y; covariates = [x]; cluster = class }
  groups { control = 0; treatment = 1 }
  estimate e = standardized_difference(adjust = ancova)
  estimate all = pool(e)
  power again = simulate(e, replicates = 4)
}"""
RATINGS = """study s {
  design generalizability(object = class, facets = [rater])
  data { study = paper; outcome = y }
  estimate e = reliability(rater = 2)
}"""


def table(**cells):
    """Three papers of 32 rows. `cells` go in the second."""
    row, draw = np.arange(96), np.random.default_rng(3).normal
    room = row // 4 % 8
    columns = {
        "paper": np.array(["c", "b", "a"])[row // 32],
        "arm": row % 2,
        "class": room,
        "rater": row % 4,
        "x": draw(size=96),
        "y": room / 2 + row % 2 + draw(size=96),
    }
    texts = {name: [str(cell) for cell in column] for name, column in columns.items()}
    for name, cell in cells.items():
        texts[name][40] = cell
    return texts


def by_study(results):
    return {row.study: row.estimate for row in results["s.e"].rows if row.primary}


@pytest.mark.parametrize(
    ("spec", "column", "cell", "code"),
    [
        (TRIALS, "y", "absent", "not-numbers"),
        (TRIALS, "x", "1.2.3", "not-numbers"),
        (TRIALS, "class", "", "blank-cell"),
        (TRIALS, "arm", "", "blank-cell"),
        (RATINGS, "y", "absent", "not-numbers"),
        (RATINGS, "rater", "", "blank-cell"),
    ],
    ids=lambda value: value[:30].split()[-1] if value else "blank",
)
def test_the_other_studies_go_on(spec, column, cell, code):
    found = run(spec, s=table(**{column: cell}))
    assert by_study(found) == pytest.approx(by_study(run(spec, s=table())) | {"b": None})
    assert {own.severity for own in found.diagnostics if own.code == code} == {"warning"}
    assert 'faults in study "b"' in found.account_text()
    assert found.to_text()


def test_the_pooled_row_names_the_study_left_out():
    pooled = run(TRIALS, s=table(y="absent"))["s.all"]
    assert pooled.row(quantity="studies").estimate == 2
    assert any('"b"' in note for note in pooled.notes)


@pytest.mark.parametrize(
    ("cells", "code"), [({"arm": "7"}, "unlisted-label"), ({"paper": ""}, "blank-cell")]
)
def test_a_fault_of_the_whole_file_is_still_an_error(cells, code):
    assert [found.code for found in refusal(TRIALS, s=table(**cells))] == [code]
