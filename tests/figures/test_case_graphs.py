"""What a single-case graph shows."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

import sclang
from sclang.figures.case_graphs import PHASE_LINE
from sclang.figures.drawing import draw, lay_out
from sclang.figures.exhibits import Exhibit
from tests.figures.studies import on_school_days, review, series, single_case, staggered

NAMES = ["Ann", "Bo", "Cy", "Di"]


def sessions(traces):
    return [[int(x) for x in trace.x] for trace in traces]


def joined(traces, field):
    return np.concatenate([getattr(trace, field) for trace in traces])


def of_case(table, case):
    rows = np.array(table["case"]) == case
    return (np.array(table[name])[rows] for name in ("time", "phase", "outcome"))


def test_panels_are_in_order_of_treatment_start_and_hold_every_outcome():
    table = staggered(NAMES)
    graph = single_case("multiple_baseline", table)[1]["s-graph"].plot
    assert [panel.label for panel in graph.panels] == NAMES[::-1]
    for panel in graph.panels:
        time, phase, outcome = of_case(table, panel.label)
        assert sessions(panel.paths) == [list(time[phase == own]) for own in "AB"]
        assert list(joined(panel.paths, "y")) == list(outcome)
        assert [own.start for own in panel.phases] == [None, time[phase == "B"][0] - 0.5]


def test_the_phase_line_is_one_staircase_between_the_right_markers():
    graph = single_case("multiple_baseline", staggered(NAMES))[1]["s-graph"].plot
    sheet = lay_out(graph, outlined=False)
    steps, (paths,) = sheet.lines[PHASE_LINE], sheet.markers.values()
    assert len(steps) == 4
    for at, step in enumerate(steps):
        assert paths[2 * at][-1, 0] < step[-1, 0] < paths[2 * at + 1][0, 0]
        if at:
            above = steps[at - 1]
            assert tuple(step[0]) == (above[-1, 0], above[:, 1].max())


def test_a_reversal_has_unconnected_phase_lines():
    table = series({"Ann": "AAABBBAACC", "Bo": "AAAABBAABB"})
    graph = single_case("reversal", table, treatment='["B", "C"]')[1]["s-graph"].plot
    assert [(own.label, own.start) for own in graph.panels[0].phases] == [
        ("A", None), ("B", 3.5), ("A", 6.5), ("C", 8.5),
    ]  # fmt: skip
    assert all(len(line) == 2 for line in lay_out(graph, False).lines[PHASE_LINE])


def test_no_line_crosses_an_absent_or_an_empty_session():
    table = series({"Ann": "A..AAA...BBBB.B"})
    table["outcome"][5] = None
    (panel,) = single_case("multiple_probe", table)[1]["s-graph"].plot.panels
    assert sessions(panel.paths) == [[1], [4, 5, 6], [10], [12, 13], [15]]
    assert panel.phases[1].start == 9.5


def test_dates_are_dates_and_a_weekend_is_no_missing_session():
    table = on_school_days(series({"Ann": "AAAAAAABB.BBB"}), first=date(2024, 12, 23))
    graph = single_case("multiple_baseline", table)[1]["s-graph"].plot
    assert sessions(graph.panels[0].paths) == [[1, 2, 3, 4, 5, 8, 9], [10, 11], [15, 16, 17]]
    assert date.fromordinal(graph.x.day_zero + 1) == date(2024, 12, 23)
    words = [text.words for text in lay_out(graph, False).texts]
    assert {"23 Dec 2024", "Date"} <= set(words) and any(w.endswith("Jan 2025") for w in words)


def test_alternating_conditions_have_their_own_paths():
    table = series({"Ann": "AAABCCBCB", "Bo": "AABCACBAB"})
    graph = single_case("alternating", table, treatment='["B", "C"]')[1]["s-graph"].plot
    bo, ann = graph.panels
    assert graph.conditions == ("A", "B", "C")
    assert sessions(ann.paths) == [[1, 2, 3], [4, 7, 9], [5, 6, 8]]
    assert [path.group for path in ann.paths] == [0, 1, 2]
    assert [own.start for own in ann.phases] == [None, 3.5] and len(bo.phases) == 1


def test_each_criterion_is_a_phase_with_a_line_at_its_level():
    table = series({"Ann": "AABBBBB"}) | {"goal": [None, None, 20, 20, 90, 90, 90]}
    exhibits = single_case("changing_criterion", table, roles="criterion = goal")[1]
    (panel,) = exhibits["s-graph"].plot.panels
    assert sessions(panel.paths) == [[1, 2], [3, 4], [5, 6, 7]]
    assert [(line.x, line.y[0]) for line in panel.criteria] == [((2.6, 4.4), 20), ((4.6, 7.4), 90)]
    assert panel.y.high == 90


def test_fitted_lines_are_the_reported_coefficients_applied_to_each_session():
    table = staggered(NAMES, seed=3)
    rest = "times { A = 4; B = 12 }\nestimate g = bc_smd(MB4)"
    results, exhibits = single_case("multiple_baseline", table, rest)
    graph, g = exhibits["s-g-fitted"].plot, results["s.g"]
    assert [(mark.at, mark.label) for mark in graph.times] == [(4, "A = 4"), (12, "B = 12")]
    fixed = {row.term: row.estimate for row in g.select(quantity="coefficient")}
    residuals = []
    for panel in graph.panels:
        own = {r.term: r.estimate for r in g.select(quantity="empirical_bayes", case=panel.label)}
        time, phase, outcome = of_case(table, panel.label)
        treated = phase == "B"
        untreated = own["level"] + own["trend"] * (time - 12)
        fitted = untreated + treated * (
            fixed["treatment"] + fixed["treatment_trend"] * treated.cumsum()
        )
        assert joined(panel.fitted, "y") == pytest.approx(fitted)
        assert joined(panel.projected, "y") == pytest.approx(untreated[treated])
        assert sessions(panel.fitted) == sessions(panel.paths)
        residuals += list((outcome - fitted) / g.row(quantity="error_variance").estimate ** 0.5)
    for panel in exhibits["s-g-residuals"].plot.panels[:3]:
        assert sorted(joined(panel.points, "y")) == pytest.approx(sorted(residuals))


def test_a_decaying_effect_builds_up_and_wears_off():
    table = series(dict.fromkeys(NAMES, "AAAABBBBAAAABBBB"))
    rest = """model slow { fixed level + decaying(treatment, decay = 0.5); random level by case }
        estimate g = bc_smd(slow)"""
    results, exhibits = single_case("reversal", table, rest)
    graph = exhibits["s-g-fitted"].plot
    effect = results["s.g"].row(quantity="effect").estimate
    fitted = joined(graph.panels[0].fitted, "y")
    shares = [0.5, 0.75, 0.875, 0.9375, 0.46875]
    assert fitted[4:9] - fitted[0] == pytest.approx(effect * np.array(shares))
    assert not graph.times


def test_lines_of_a_count_model_are_those_of_statsmodels():
    import statsmodels.api as sm

    table = staggered(NAMES)
    rest = """recording event_count(scale = count); improvement increase
        estimate r = log_response_ratio(model = piecewise, follow_up = 3, toward = decrease)"""
    for panel in single_case("multiple_baseline", table, rest)[1]["s-r-fitted"].plot.panels:
        time, phase, outcome = of_case(table, panel.label)
        treated = phase == "B"
        design = np.column_stack([time**0, time, treated, treated * time]).astype(float)
        fit = sm.GLM(outcome, design, family=sm.families.Poisson()).fit()
        assert joined(panel.fitted, "y") == pytest.approx(fit.fittedvalues, rel=1e-5)
        projected = fit.predict(design[treated] * [1, 1, 0, 0])
        assert joined(panel.projected, "y") == pytest.approx(projected, rel=1e-5)


@pytest.mark.parametrize("call", ["log_response_ratio(of = absence, ", "log_odds_ratio("])
def test_a_model_of_shares_is_drawn_on_the_recorded_scale(call):
    table = staggered(NAMES[:2])
    rest = f"recording continuous(scale = percent)\nestimate r = {call}model = stable)"
    for panel in single_case("multiple_baseline", table, rest)[1]["s-r-fitted"].plot.panels:
        assert (panel.y.low, panel.y.high, panel.y.label) == (0, 100, "Outcome (%)")
        for line, path in zip(panel.fitted, panel.paths, strict=True):
            assert line.y == pytest.approx([np.mean(path.y)] * len(path.y))


def test_the_gradual_model_reaches_its_effect_at_the_follow_up():
    table = series({"Ann": "AAAAABBBBBBAAAAA"})
    table["outcome"] = [30, 28, 33, 31, 29, 20, 15, 12, 9, 10, 8, 14, 21, 24, 29, 28]
    rest = """recording event_count(scale = count)
        estimate r = log_response_ratio(model = gradual, follow_up = 4)"""
    results, exhibits = single_case("reversal", table, rest)
    fitted, r = joined(exhibits["s-r-fitted"].plot.panels[0].fitted, "y"), results["s.r"]
    assert np.log(fitted[8] / fitted[0]) == pytest.approx(r.estimate)
    dispersion = ((table["outcome"] - fitted) ** 2 / fitted).sum() / 14
    assert dispersion == pytest.approx(r.row(quantity="dispersion").estimate)


def test_thirty_cases_are_paged_on_one_scale():
    names = [f"Pupil {number}" for number in range(30)]
    exhibits = single_case("multiple_baseline", staggered(names, 40))[1]
    panels = [panel for own in exhibits.values() for panel in own.plot.panels]
    assert list(exhibits) == [f"s-graph-{page}" for page in range(1, 6)]
    assert [panel.label for panel in panels] == names[::-1]
    assert len({panel.y for panel in panels}) == 1


def test_a_long_series_is_thinned_but_keeps_its_extremes():
    table = staggered(["Ann"], 20_000)
    table["outcome"][777] = 1e5
    exhibit = single_case("multiple_baseline", table)[1]["s-graph"]
    drawn = joined(exhibit.plot.panels[0].paths, "y")
    assert len(drawn) < 1100 and drawn.max() == 1e5 and "Long series" in exhibit.caption


def test_a_study_that_cannot_be_fitted_keeps_its_graph():
    table = review(["One", "Two"])
    table["outcome"][:80] = [5.0] * 80
    exhibits = single_case("multiple_baseline", table, "estimate g = bc_smd(MB1)", "study = paper")[
        1
    ]
    assert [name for name in exhibits if "forest" not in name] == [
        "s-one-graph", "s-two-graph", "s-g-two-fitted", "s-g-two-residuals",
    ]  # fmt: skip


def test_the_order_of_rows_does_not_matter():
    table, rest = staggered(NAMES), "estimate g = bc_smd(MB3)"
    order = np.random.default_rng(0).permutation(len(table["case"]))
    shuffled = {name: [cells[at] for at in order] for name, cells in table.items()}
    graphs = [single_case("multiple_baseline", own, rest)[1] for own in (table, shuffled)]
    assert graphs[0] == graphs[1]


CELLS = st.tuples(st.sampled_from("AABBC."), st.sampled_from([None, 0, 0, 1, 2.5, 7, 40]))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(CELLS, min_size=1, max_size=9), min_size=1, max_size=3),
    st.sampled_from(["reversal", "alternating", "multiple_probe", "changing_criterion"]),
    st.sampled_from([1, 1e-9, 1e12]),
    st.sampled_from([1, 0.37, 1000]),
)
def test_any_data_that_bind_are_drawn_whole_and_can_be_saved(cases, design, unit, step):
    if design == "multiple_probe":
        cases = [sorted(cells, key=lambda cell: cell[0] != "A") for cells in cases]
    rows = [
        (f"c{case}", step * time, phase, None if outcome is None else unit * outcome)
        for case, cells in enumerate(cases)
        for time, (phase, outcome) in enumerate([("A", 3), *cells, ("B", 1)], 1)
        if phase != "."
    ]
    table = dict(zip(("case", "time", "phase", "outcome"), zip(*rows, strict=True), strict=True))
    program = sclang.compile(f"""study s {{
        design {design}; recording latency
        data {{ case = case; time = time; phase = phase; outcome = outcome }}
        phases {{ baseline = "A"; treatment = ["B", "C"] }}
        estimate r = log_response_ratio(model = stable); estimate p = pool(r)
        {"estimate g = bc_smd(MB1)" * (design != "changing_criterion")}
    }}""")
    results = program.run({"s": table}, strict=False)
    exhibits = results.record.exhibits
    if not results.accounts:
        assert not exhibits
        return
    drawn = [y for panel in exhibits[0].plot.panels for path in panel.paths for y in path.y]
    assert sorted(drawn) == sorted(y for y in table["outcome"] if y is not None)
    adapter = TypeAdapter(tuple[Exhibit, ...])
    assert adapter.validate_json(adapter.dump_json(exhibits)) == exhibits
    assert all(b"nan" not in draw(exhibit, "svg") for exhibit in exhibits)


def test_a_short_phase_is_named_by_initials_that_the_key_explains():
    table = series({"Ann": "A" * 20 + "BB" + "A" * 20})
    table["phase"] = [own.replace("B", "Token economy") for own in table["phase"]]
    graph = single_case("reversal", table, treatment='"Token economy"')[1]["s-graph"].plot
    assert {"TE", "TE: Token economy"} <= {text.words for text in lay_out(graph, False).texts}
