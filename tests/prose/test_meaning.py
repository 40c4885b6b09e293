"""What is said of made-up data whose direction is plain to see."""

import pytest

import sclang
from sclang.prose import wording as wordings
from sclang.prose.describing import describe
from sclang.prose.figures import percentage
from tests.running import SPECS

# The mean falls from 60 to 30.
FALLS = [58, 62, 60, 60, 29, 31, 30, 30]
RISES = FALLS[::-1]
PERCENT = "recording continuous(scale = percent, session = 10 min)"
PARTIAL = "recording partial_interval(active = 10 s, intervals = 60, scale = percent)"


def described(text, **tables):
    program = sclang.compile(text, SPECS)
    return describe(program.ir, program.plan, program.run(tables, strict=False).rows)


def of_cases(result, *statements, **cases):
    cases = cases or {"Ann": FALLS}
    table = {
        "case": [name for name in cases for _ in FALLS],
        "time": list(range(8)) * len(cases),
        "phase": list("AAAABBBB") * len(cases),
        "y": [score for scores in cases.values() for score in scores],
    }
    lines = "\n".join(statements)
    spec = f"""study s {{
      design reversal
      data {{ case = case; time = time; phase = phase; outcome = y }}
      phases {{ baseline = "A"; treatment = "B" }}
      {lines}
      estimate r = {result}
    }}"""
    return described(spec, s=table)["s.r"]


def of_groups(design, result):
    spec = f"""study s {{
      design {design}
      data {{ group = arm; outcome = y }}
      groups {{ control = "A"; treatment = "B" }}
      estimate r = {result}
    }}"""
    return described(spec, s={"arm": list("AAAABBBB"), "y": FALLS})["s.r"]


@pytest.mark.parametrize("toward", ["", "toward = increase", "toward = decrease"])
@pytest.mark.parametrize(("better", "verdict"), [("decrease", "in"), ("increase", "against")])
def test_toward_changes_neither_what_happened_nor_whether_it_is_good(toward, better, verdict):
    statements = ("recording event_count(scale = count)", f"improvement {better}")
    for result, change in (
        (f"log_response_ratio({toward})", "50% lower under treatment"),
        (f"within_case_smd({toward})", "standard deviations lower under treatment"),
        (
            f"log_interim_ratio({toward}) given unchanged(mean_duration), brief_events",
            "100% longer",
        ),
    ):
        meaning = of_cases(result, *statements).meaning
        assert change in meaning
        assert f"This is {verdict} the desired direction" in meaning
        assert ("sign reversed" in meaning) == (bool(toward) and better not in toward)


def test_nothing_is_called_desired_without_improvement():
    assert "desired" not in of_cases("log_response_ratio()", PERCENT).meaning


@pytest.mark.parametrize("of", ["of = absence", "of = whichever, toward = increase"])
def test_the_absence_of_a_behaviour_rises_when_it_falls(of):
    meaning = of_cases(f"log_response_ratio({of})", PERCENT, "improvement decrease").meaning
    assert "share without the behaviour is 75% higher" in meaning
    assert "This is in the desired direction" in meaning


@pytest.mark.parametrize(("better", "share"), [("decrease", "100%"), ("increase", "0%")])
def test_overlap_follows_improvement(better, share):
    meaning = of_cases("nap()", f"improvement {better}").meaning
    assert f"is the better in {share} of all pairs" in meaning
    assert ("against" in meaning) == (better == "increase")


def test_bounds_are_never_read_as_a_point():
    # With 10 s intervals the ratio of 1/2 may be out by a factor of 1 + 10 s / the least duration.
    result = "log_prevalence_ratio(bias_correct = false) given mean_duration >= {} s"
    clear = of_cases(result.format(40), PARTIAL, "improvement decrease")
    assert "between 37.5% and 60% lower" in clear.meaning
    assert "episodes last at least 40 s on average" in clear.methods
    assert any("`mean_duration >= 40 s`" in line for line in clear.rests_on)
    vague = of_cases(result.format(5), PARTIAL, "improvement decrease").meaning
    assert "anywhere from 83.3% lower to 50% higher" in vague
    assert "leave the direction open" in vague and "desired" not in vague


def test_many_cases_are_counted_by_direction():
    cases = {f"c{number}": FALLS for number in range(4)} | {"odd": RISES}
    meaning = of_cases("mean_difference()", "improvement decrease", **cases).meaning
    assert 'ranges from -30 (for "c0") to 30 (for "odd")' in meaning
    assert (
        "in the desired direction in 4 of 5 and against the desired direction in 1 of 5" in meaning
    )


def test_a_series_without_an_estimate_is_named_with_the_reason():
    flat = [5, 5, 5, 5, 1, 2, 3, 4]
    meaning = of_cases("within_case_smd()", Ann=FALLS, Bo=flat).meaning
    assert meaning.startswith('For "Ann": ')
    assert "cannot be standardised" in meaning.partition('There is no estimate for "Bo". ')[2]
    assert of_cases("within_case_smd()", Bo=flat).meaning.startswith("Nothing could be estimated.")


def test_a_label_is_never_taken_for_a_gap():
    meaning = of_cases("mean_difference()", **{"{value()} => @x": FALLS, "Bo": RISES}).meaning
    assert 'for "{value()} => @x"' in meaning


def test_a_pool_reads_its_percent_change_as_recorded():
    statements = ("recording event_count(scale = count)", "improvement decrease")
    result = "pool(log_response_ratio(toward = increase))"
    pooled = of_cases(result, *statements, Ann=FALLS, Bo=FALLS)
    assert "log response ratio is 0.693" in pooled.meaning
    assert "the mean score 50% lower" in pooled.meaning and "in the desired" in pooled.meaning
    assert pooled.methods.index("log response ratio") < pooled.methods.index("We pooled")


def test_a_pool_of_opposite_outcomes_claims_no_one_change():
    statements = (
        "recording event_count(scale = count)",
        'improvement by case { "Ann" = decrease; "Bo" = increase }',
    )
    result = "pool(log_response_ratio(toward = increase))"
    meaning = of_cases(result, *statements, Ann=FALLS, Bo=RISES).meaning
    assert "in the desired direction" in meaning and "under treatment" not in meaning


def test_a_sweep_gives_its_breakdown_point_and_its_range_of_claims():
    result = "log_prevalence_ratio() given mean_duration >= least over least in [5 s, 20 s, 40 s]"
    swept = of_cases(result, PARTIAL, "let least = 10 s")
    assert "left open by the bounds in 1 of 3" in swept.meaning
    assert "The conclusion changes at `least` = 10." in swept.meaning
    assert "episodes last at least 5 s to 40 s on average" in swept.methods


def test_a_sweep_over_methods_describes_each():
    methods = of_cases("within_case_smd() over bias_correct in [true, false]").methods
    assert "With `bias_correct` = `true`, estimates were corrected" in methods


def test_only_a_design_or_a_claim_earns_causal_words():
    trial = of_groups("randomized", "average_effect()").meaning
    assert trial.startswith("By this estimate, treatment makes `y` 30 lower")
    claimed = of_groups("observational", "average_effect() given ignorability")
    assert claimed.meaning.startswith("If the assumptions hold, treatment makes")
    assert any("`ignorability`" in line for line in claimed.rests_on)
    for result in ("difference_in_means()", "slope()", "partial_correlation()"):
        assert not {"makes", "effect"} & set(of_groups("observational", result).meaning.split())


def test_methods_cite_only_what_was_used():
    def cited(result):
        return [reference.split(",")[0] for reference in of_cases(result).references]

    assert cited("within_case_smd()") == ["Busk", "Hedges"]
    assert cited("within_case_smd(bias_correct = false)") == ["Busk"]


def test_an_estimand_without_wording_falls_back_on_its_doc_comment(monkeypatch):
    table = wordings._table("stdlib/case_level")
    monkeypatch.delitem(table["estimand"], "mean_difference")
    own = of_cases("mean_difference()")
    assert own.title == "`mean_difference`" and own.references == ()
    assert own.meaning.startswith("The estimate of `mean_difference` is -30 (95% CI [")
    assert "the change in the mean" in own.meaning and "the change in the mean" in own.methods


def test_a_share_is_not_rounded_to_all_or_none():
    shares = [percentage(share) for share in (0, 1e-5, 0.5, 0.99999, 1)]
    assert shares == ["0%", "just over 0%", "50%", "just under 100%", "100%"]
