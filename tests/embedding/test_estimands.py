"""A host's estimand, beside the library's own that does the same sum."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import sclang
from sclang import Estimand, Estimate
from sclang.vocabulary.hosted import doc_of
from tests.embedding.samples import CHANGE, READING, change, true_change, welch
from tests.running import SPECS

PLANNED = """study plan {
  design reversal
  schedule { cases = 4; phases = [5, 5, 5, 5]; %s }
  improvement decrease
  population { treatment = -1; var(error) = 1; var(treatment) = 0.3 }
  %s
}"""
TRIAL = """study trial {
  design %s
  data { group = arm; outcome = y; %s }
  groups { control = "c"; treatment = "t" }
  improvement decrease
  %s
}"""
_RNG = np.random.default_rng(3)
PEOPLE = {
    "arm": [*"ct"] * 20,
    "y": [None, *_RNG.normal(size=39)],
    "pre": [1, None, *_RNG.normal(size=38)],
    "site": [*"aabbccddee"] * 4,
}


def declared(body, function, arguments="", true_value=None):
    return Estimand(f"# Mine.\nestimand mine({arguments}) {{ {body} }}", function, true_value)


def run(text, *estimands, data=None, **options):
    return sclang.compile(text, SPECS, estimands=estimands).run(data, **options)


def numbers(result, quantity=None):
    rows = result.select(quantity=quantity) if quantity else result.select()
    assert rows
    return np.array([row[10:16] for row in rows], float)


def assert_same(results, study, quantities=(None,)):
    for quantity in quantities:
        own, theirs = (numbers(results[f"{study}.{name}"], quantity) for name in "ab")
        np.testing.assert_allclose(own, theirs, rtol=1e-9, atol=1e-12)


def test_it_agrees_with_the_library_in_a_sweep():
    sweep = "over confidence in [80%, 95%], by in [condition, phase_pair]"
    results = run(
        READING % f"estimate a = change() {sweep}\nestimate b = mean_difference() {sweep}", CHANGE
    )
    assert_same(results, "reading")


def test_its_arguments_are_swept_and_its_sign_turned():
    results = run(READING % "estimate a = change(toward = decrease) over scale in [1, 2]", CHANGE)
    once, twice = np.split(numbers(results["reading.a"])[:, 0], 2)
    assert twice == pytest.approx(2 * once)
    assert once.mean() < 0


def test_it_pools_by_its_standard_errors():
    results = run(READING % "estimate a = change()\nestimate p = pool(a, method = fixed)", CHANGE)
    value, se = numbers(results["reading.a"])[:, :2].T
    assert results["reading.p"].estimate == pytest.approx(np.average(value, weights=se**-2))
    with pytest.raises(sclang.SpecError, match="different-metrics"):
        run(READING % "estimate p = pool([change(), nap()])", CHANGE)


@pytest.mark.parametrize("missing", ["", "missing = 10%"])
def test_it_is_simulated_as_the_librarys_own_is(missing):
    both = """power a = simulate(change(), replicates = 100)
      power b = simulate(mean_difference(), replicates = 100)"""
    assert_same(run(PLANNED % (missing, both), CHANGE), "plan", (None, "bias", "coverage"))


def test_it_is_simulated_on_processes():
    text = PLANNED % ("", "power a = simulate(pool(change()), replicates = 60)")
    program = pickle.loads(pickle.dumps(sclang.compile(text, estimands=[CHANGE])))
    local = Estimand(CHANGE.declaration, lambda series, scale: change(series, scale))
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        assert program.run(executor=pool).rows == program.run().rows
        with pytest.raises(sclang.SpecError, match="top level of a module"):
            run(text, local, executor=pool)
    assert "no true value" in " ".join(run(text, local)["plan.a"].notes)


def test_a_function_of_all_the_series_covers_the_mean_true_value():
    def mean_change(study, scale):
        changes = [change(series, scale).value for series in study]
        return Estimate(np.mean(changes), np.std(changes, ddof=1) / 2, df=3)

    mine = declared("with all_series", mean_change, "scale: number = 1", true_change)
    found = run(
        PLANNED % ("", "power a = simulate(mine(toward = increase), replicates = 600)"), mine
    )
    for quantity, wanted in (("coverage", 0.95), ("mean", 1), ("bias", 0)):
        row = found["plan.a"].row(quantity=quantity)
        assert abs(row.estimate - wanted) < 3 * row.se


def test_two_groups_agree_with_the_library():
    mine = declared("with both_groups; metric gap", lambda g: welch(g.control, g.treatment))
    lines = """estimate a = mine(); estimate b = difference_in_means()
      power p = simulate(a, replicates = 40, effect = 2)
      power q = simulate(b, replicates = 40, effect = 2)
      estimate pooled = pool([mine(), mine2.a])"""
    text = TRIAL % ("randomized", "", lines) + "\n"
    text += (TRIAL % ("randomized", "", "estimate a = mine()")).replace("trial", "mine2")
    results = run(text, mine, data={"trial": PEOPLE, "mine2": PEOPLE})
    assert numbers(results["trial.a"])[0, :2] == pytest.approx(numbers(results["trial.b"])[0, :2])
    assert numbers(results["trial.p"], "bias")[0, 0] == pytest.approx(
        numbers(results["trial.q"], "bias")[0, 0]
    )
    assert results["trial.pooled"].estimate == pytest.approx(results["trial.a"].estimate)
    assert "Left out for a missing `y`" in " ".join(results["trial.a"].notes)


def test_groups_show_only_what_is_used_and_clusters_are_never_ignored():
    seen = []

    def look(groups):
        seen.append(groups)
        return Estimate(1)

    roles, data = "pretest = pre; categories = site; cluster = site", {"trial": PEOPLE}
    text = TRIAL % ("observational", roles, "estimate a = mine()")
    with pytest.raises(sclang.SpecError, match="rows share a `site`"):
        run(text, declared("with both_groups", look), data=data)
    notes = run(text, declared("with both_groups; uses cluster", look), data=data)["trial.a"].notes
    assert "not adjusted for" in " ".join(notes)
    assert "describes the groups" in " ".join(notes)
    adjusting = declared(
        "with both_groups; uses pretest, covariates, cluster; assumes ignorability", look
    )
    with pytest.raises(sclang.SpecError, match="not-identified"):
        run(text, adjusting, data=data)
    found = run(text.replace("mine()", "mine() given ignorability"), adjusting, data=data)
    assert found["trial.a"].assumptions == ("ignorability",)
    assert (len(seen[0].outcome), seen[0].pretest, seen[0].covariates) == (39, None, None)
    assert (seen[1].covariates.shape, seen[1].cluster.max(), seen[1].improvement) == (
        (38, 4),
        4,
        -1,
    )


def test_arguments_arrive_as_plain_values_and_an_interval_is_kept():
    def look(_, **arguments):
        assert repr(arguments) == repr(
            {"k": 2, "how": "b", "wait": (60.0,), "tag": None, "on": True, "confidence": 0.9}
        )
        return Estimate(0.7, interval=(0.6, np.inf), notes=("Take care.",))

    arguments = """k: count, how: one_of(a, b) = a, wait: list(duration) = [1 min],
      tag: optional(label), on: flag = true, confidence: confidence = 90%"""
    found = run(
        READING % "estimate a = mine(2, how = b)", declared("with all_series", look, arguments)
    )
    assert found["reading.a"].row()[10:16] == (0.7, None, None, 0.6, np.inf, None)
    assert "Take care." in found["reading.a"].notes


def test_its_own_null_and_direction_are_used():
    mine = declared("with all_series; null 0.5; direction decrease", lambda _: Estimate(0.5, 0.1))
    results = run(READING % "estimate a = mine(); estimate b = mine(toward = increase)", mine)
    assert (results["reading.a"].p_value, results["reading.b"].estimate) == (1, -0.5)
    assert results["reading.a"].ci_upper == pytest.approx(0.5 + 0.1959964)


def test_a_refusal_empties_only_its_own_row():
    cases = []

    def fussy(series):
        cases.append(series.case)
        if len(cases) == 1:
            raise sclang.Refused("too few sessions. Collect more")
        return Estimate(np.nan if len(cases) == 2 else 1)

    results = run(READING % "estimate a = mine()", declared("with each_series", fussy))
    first, second, *others = results["reading.a"].select()
    assert (first.estimate, first.notes) == (None, ("Too few sessions. Collect more.",))
    assert "no finite number" in second.notes[0]
    assert {row.estimate for row in others} == {1}
    assert {found.severity for found in results.diagnostics} == {"warning"}


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda _: 1 / 0, "(test_estimands.py, line "),
        (lambda series: series.outcome.sort(), "read-only"),
        (lambda _: 1.5, "returned a `float`"),
        (lambda series: Estimate(series.outcome), "`ndarray` as its `value`"),
        (lambda _: Estimate(1, -1), "negative `se`"),
        (lambda _: Estimate(1, interval=3), "not a pair"),
        (lambda _: Estimate(1, interval=(2, 0)), "reversed"),
        (lambda _: Estimate(1, interval=(0, 2)), "not told its level"),
        (lambda _: Estimate(1, notes=[3]), "not texts"),
    ],
)
def test_a_faulty_function_gets_a_clear_error(function, said):
    text = READING % "estimate a = mine(); estimate b = nap()"
    results = run(text, declared("with each_series", function), strict=False)
    (found,) = results.diagnostics
    assert (found.code, found.line, list(results)) == ("estimand-failed", 6, ["reading.b"])
    assert said in found.message
    assert 'case "' in found.message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("# A.\nestimand mine { with each_series", "never closed"),
        ("# A.\nlet x = 1", "exactly one estimand"),
        ("estimand mine { with each_series }", "no comment above it"),
        ("# A.\nestimand nap { with each_series }", "already an estimand"),
        ("# A.\nestimand change { with each_series }", "already an estimand"),
        ("# A.\nestimand mine", "which data its function takes"),
        ("# A.\nestimand mine { with each_serie }", "did you mean `each_series`"),
        ("# A.\nestimand mine { with each_series; point data.studies(data) }", "`point` is not"),
        ("# A.\nestimand mine { with each_series; null x }", "as in `null 0.5`"),
        ("# A.\nestimand mine { with each_series; designs randomized }", "`randomized` is not"),
        ("# A.\nestimand mine(k: cuont) { with each_series }", "did you mean `count`"),
        ("# A.\nestimand mine(k: list(optional(count))) { with each_series }", "a type cannot"),
        ("# A.\nestimand mine(k: count = 0.5) { with each_series }", "whole number"),
        ("# A.\nestimand mine(k: one_of(a, b) = c) { with each_series }", "`c`"),
        ("# A.\nestimand mine(data: count) { with each_series }", "already has a meaning"),
        ("# A.\nestimand mine(k: count) { with each_series }", "def f(data, k)"),
    ],
)
def test_a_faulty_declaration_gets_a_clear_error(text, said):
    with pytest.raises(sclang.SpecError) as caught:
        sclang.compile("", estimands=[CHANGE, Estimand(text, lambda _: None)])
    (found,) = caught.value.diagnostics
    assert found.file == "<estimand 2>"
    assert said in found.message + found.help


@pytest.mark.parametrize(
    "text",
    ["# A.\nlet x = 1", "# A.\nestimand mine(k: list(optional(count))) { with each_series }"],
)
def test_a_faulty_declaration_has_its_own_code(text):
    with pytest.raises(sclang.SpecError) as caught:
        sclang.compile("", estimands=[Estimand(text, lambda _: None)])
    assert [found.code for found in caught.value.diagnostics] == ["bad-estimand"]


def test_an_estimand_belongs_to_its_own_program():
    text = READING % "estimate a = change(scale = 2)"
    program = sclang.compile(text, SPECS, estimands=[CHANGE])
    assert (
        doc_of(program.ir.studies[0].requests[0].target) == "The change in the mean, times `scale`."
    )
    assert "hosted.each_series" in program.plan.to_text() + str(program.plan.to_dict())
    again = sclang.from_json(program.to_json(), SPECS, estimands=[CHANGE])
    assert again.run().rows == program.run().rows
    for without in (lambda: sclang.compile(text), lambda: sclang.from_json(program.to_json())):
        with pytest.raises(sclang.SpecError, match="`change`"):
            without()
