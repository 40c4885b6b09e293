"""Reliability studies through specs: other designs, hard inputs and properties."""

import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sclang
from sclang.estimators.reliability import equations
from tests.language.classrooms import STEADY, bounds, study, variances
from tests.running import ROOT, SPECS, refusal, run

ESSAYS = "design generalizability(essay, [marker, task], rater = marker)"
FIT = study(
    ESSAYS,
    "data { outcome = mark }",
    "estimate v = variance_components()",
    "estimate r = reliability(marker = 2, task = 3)",
)
SIZES = {"essay": 2, "marker": 0.4, "task": 0.5, "essay marker": 0.5, "essay task": 0.7}


def simulated(levels, sizes, seed=3):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(product(*map(range, levels.values())), columns=list(levels))
    table["mark"] = 10 + random.normal(0, 0.6, len(table))
    for term, variance in sizes.items():
        codes = table.groupby(term.split()).ngroup().to_numpy()
        table["mark"] += random.normal(0, variance**0.5, codes.max() + 1)[codes]
    return table


MARKS = simulated({"essay": 20, "marker": 4, "task": 4}, SIZES | {"marker task": 0.3})


def numbers(results, result="s.r"):
    row = results[result].row()
    return [row.estimate, row.se, row.ci_lower, row.ci_upper]


@pytest.fixture(scope="module")
def tidy():
    return run(FIT, s=MARKS)


def notes(result):
    return " ".join(note for row in result.rows for note in row.notes)


def test_a_nested_design_with_a_fixed_facet_has_its_own_terms_and_parts():
    design = "design generalizability(pupil, [test, item within test], fixed = test)"
    rows = run(study(design, "check t = theoretical_model()"))["s.t"].rows
    assert {row.term: row.notes[0].split()[-1] for row in rows} == {
        "pupil": "measure.",
        "pupil:test": "measure.",
        "item": "only.",
        "pupil:item": "relative.",
    }


def test_persons_nested_in_raters_equal_the_one_way_intraclass_correlation():
    table = simulated({"patient": 25, "reading": 3}, {"patient": 1})
    groups = table.groupby("patient").mark
    between, within = 3 * groups.mean().var(), groups.var().mean()
    for design, plan in [
        ("patient, [reading within patient]", "reading"),
        ("patient", "replicates"),
    ]:
        spec = study(
            f"design generalizability({design})",
            "data { outcome = mark }",
            f"estimate r = reliability({plan} = 3)",
        )
        assert run(spec, s=table)["s.r"].estimate == pytest.approx(1 - within / between)


def test_relative_reliability_of_items_is_cronbachs_alpha():
    table = simulated({"person": 30, "item": 6}, {"person": 0.3, "item": 1})
    wide = table.pivot(index="person", columns="item", values="mark")
    alpha = 6 / 5 * (1 - wide.var().sum() / wide.sum(axis=1).var())
    spec = study(
        "design generalizability(person, item)",
        "data { outcome = mark }",
        "estimate r = reliability(item = 6, error = relative)",
    )
    assert run(spec, s=table)["s.r"].estimate == pytest.approx(alpha)


def test_replicates_that_the_data_lack_give_bounds(tidy):
    spec = FIT.replace("task = 3", "task = 3, replicates = 4")
    lower, upper = bounds(run(spec, s=MARKS)["s.r"])
    assert lower == pytest.approx(tidy["s.r"].estimate) and upper > lower + 0.005


def test_a_given_residual_holds_the_highest_interaction():
    spec = study(
        "design generalizability(person, item)",
        "variances { person = 0.03; var(item) = 0.01; residual = 0.2 }",
        "estimate r = reliability(item = 8)",
        "estimate own = reliability(item = 8, error = relative, nested = item within person)",
        "estimate error = reliability(item = 8, training_reduction = 50%)",
    )
    results = run(spec)
    assert results["s.r"].estimate == results["s.own"].estimate == pytest.approx(0.24 / 0.45)
    assert results["s.error"].estimate == pytest.approx(0.24 / 0.345)
    error = results["s.r"].row(quantity="standard_error_of_measurement").estimate
    assert error == pytest.approx((0.21 / 8) ** 0.5)


def test_claims_split_the_sums_into_points_and_bounds():
    claims = (
        "var(class:day) >= 2 * var(rater:day + class:rater:day) + 0.02, var(segment) / 2 == 0.1"
    )
    split = run(study(variances(), f"estimate v = split_components() given {claims}"))["s.v"]
    assert bounds(split.row(term="class:day")) == pytest.approx([0.1, 0.14])
    assert bounds(split.row(term="rater:day")) == pytest.approx([0, 0.04])
    assert split.row(term="rater:segment").estimate == pytest.approx(0.18)


def test_a_constant_in_a_claim_can_be_swept():
    spec = study(
        variances(),
        "let most = 0",
        "assume mild { var(rater:day + class:rater:day) <= most; -var(rater:segment) >= 0 }",
        "estimate r = reliability(rater = 4, day = 1, segment = 6) given mild "
        "over most in [0, 0.14]",
    )
    point, wide = run(spec)["s.r"].select()
    assert bounds(wide) == pytest.approx([point.estimate, 0.11 / (0.2825 + 0.035 + 0.38 / 6)])


@pytest.mark.parametrize("given_", ["", f"given {STEADY}"])
def test_the_count_for_a_target_is_the_least_that_reaches_it(given_):
    results = run(
        study(
            variances(),
            f"estimate n = reliability(rater = ?, day = 6, segment = 4, target = 0.5) {given_}",
            f"estimate r = reliability(day = 6, segment = 4) {given_} over rater in 1..12",
        )
    )
    ends = [
        next(
            row.at["rater"] for row in results["s.r"].select() if (row.estimate or end(row)) >= 0.5
        )
        for end in (lambda row: row.bound_upper, lambda row: row.bound_lower)
    ]
    found = results["s.n"].row()
    assert ([found.estimate] * 2 if given_ else bounds(found)) == ends


def test_an_omitted_term_is_named_with_its_host():
    spec = FIT.replace("components()", "components(m)").replace("reliability(", "reliability(m, ")
    results = run("model m { random task:essay + marker + essay }\n" + spec, s=MARKS)
    assert "essay:task + task" in results["s.v"].row(term="essay:task").notes[0]
    assert "essay:task absorbs task, which the model omits" in notes(results["s.r"])


def test_measures_are_analysed_apart_and_one_may_fail(tidy):
    both = pd.concat([MARKS.assign(scale="style"), MARKS.assign(scale="flat", mark=3.0)])
    results = run(FIT.replace("= mark ", "= mark; measure = scale "), s=both)
    assert results["s.r"].row(measure="style").estimate == pytest.approx(tidy["s.r"].estimate)
    assert "do not vary" in results["s.r"].row(measure="flat").notes[0]
    assert {found.severity for found in results.diagnostics} == {"warning"}


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.integers(0, 99),
    st.sampled_from([1e-6, 1, 1e6]),
    st.sampled_from([0, 1e6]),
    st.permutations(["marker", "task"]),
)
def test_order_labels_and_units_do_not_matter(tidy, seed, unit, shift, facets):
    table = MARKS.sample(frac=1, random_state=seed)
    table = table.assign(mark=(table.mark + shift) * unit, essay=[f"e{-n}" for n in table.essay])
    results = run(FIT.replace("marker, task", ", ".join(facets)), s=table)
    assert numbers(results)[:2] == pytest.approx(numbers(tidy)[:2], rel=1e-4)
    assert numbers(results)[2:] == pytest.approx(numbers(tidy)[2:], abs=0.01)


def test_the_order_of_a_models_terms_does_not_matter():
    def fitted(terms):
        spec = f"model m {{ random {terms} }}\n" + FIT.replace("components()", "components(m)")
        return run(spec, s=MARKS)["s.v"].rows

    assert fitted("essay + task + essay:task") == fitted("task:essay + residual + task + essay")


def test_spellings_of_a_label_or_a_column_are_merged_with_a_note(tidy):
    names = [(" Kim" if at % 2 else "kim") if n == 0 else n for at, n in enumerate(MARKS.marker)]
    results = run(FIT, s=MARKS.assign(marker=names).rename(columns={"task": "Task "}))
    assert results["s.r"].estimate == pytest.approx(tidy["s.r"].estimate)
    assert "count as one" in notes(results["s.r"]) and "`task`" in notes(results["s.v"])


def test_labels_of_a_nested_facet_may_repeat_or_not():
    spec = FIT.replace("task]", "task within essay]")
    distinct = MARKS.assign(task=MARKS.task + 10 * MARKS.essay)
    assert numbers(run(spec, s=distinct)) == pytest.approx(numbers(run(spec, s=MARKS)))


def test_missing_outcomes_leave_the_fit_with_a_note():
    lost = MARKS.index % 9 == 0
    results = run(FIT, s=MARKS.assign(mark=MARKS.mark.mask(lost)))
    assert numbers(results) == numbers(run(FIT, s=MARKS[~lost]))
    assert "36 rows of 320" in notes(results["s.r"])


def test_repeated_rows_are_pointed_out():
    assert "replicates: 2 ratings" in notes(run(FIT, s=pd.concat([MARKS, MARKS[:2]]))["s.r"])


@pytest.mark.parametrize(("column", "cell"), [("marker", None), ("mark", "good"), ("mark", np.inf)])
def test_a_bad_cell_is_an_error_with_its_row(column, cell):
    table = MARKS.astype({column: object})
    table.loc[4, column] = cell
    (found,) = refusal(FIT, s=table)
    assert (len(found.data.rows), found.data.column) == (1, column)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (MARKS.assign(mark=1e6), "do not vary"),
        (MARKS.assign(mark=np.nan), "two or more ratings"),
        (MARKS[:1], "two or more ratings"),
    ],
)
def test_data_that_say_nothing_are_refused(table, words):
    assert all(words in found.message for found in refusal(FIT, s=table))


def test_one_marker_leaves_only_bounds():
    result = run(FIT, s=MARKS[MARKS.marker == 0])["s.r"]
    assert result.bound_lower == 0 and "Nothing is known of the variance of marker" in notes(result)


def test_a_variance_at_zero_is_a_result_with_a_note():
    table = MARKS.assign(mark=MARKS.mark - MARKS.groupby("marker").mark.transform("mean"))
    results = run(FIT, s=table)
    assert results["s.v"].row(term="marker").estimate == 0
    assert "marker is estimated as zero" in notes(results["s.r"])


def test_too_many_crossed_levels_are_refused(monkeypatch):
    monkeypatch.setattr(equations, "MOST_CROSSED_LEVELS", 10)
    assert "the limit is 10" in refusal(FIT, s=MARKS)[0].message


def test_check_finds_confounded_terms_in_the_data():
    spec = "model m { random essay:marker + essay:task }\n" + FIT.replace("nts()", "nts(m)")
    found = sclang.compile(spec).check({"s": MARKS.assign(task=MARKS.marker)})
    assert "confounded-terms" in [own.code for own in found]


@pytest.mark.parametrize("name", ["six_steps", "classroom_trial"])
def test_an_example_runs_cleanly_and_so_does_its_checked_form(name):
    program = sclang.load(SPECS / f"{name}.sc")
    results = program.run()
    assert not results.diagnostics
    assert run(program.to_spec()).rows == results.rows
    assert type(program.ir).model_validate_json(program.ir.model_dump_json()) == program.ir


def test_checking_needs_no_numpy():
    code = "import sys, sclang; sclang.load(sys.argv[1]); sys.exit('numpy' in sys.modules)"
    command = [sys.executable, "-c", code, SPECS / "classroom_trial.sc"]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode == 0
