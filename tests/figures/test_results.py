"""The figures of results show the numbers that the rows report."""

import numpy as np
import pytest

import sclang
from sclang.figures import forests
from sclang.figures.drawing import lay_out
from tests.figures.studies import figures, group_design, people, review, single_case, staggered
from tests.running import SPECS

BOUNDS = """recording partial_interval(active = 10 s, rest = 0 s, intervals = 60, scale = percent)
    improvement increase
    let shortest = 20 s
    estimate r = log_prevalence_ratio() given mean_duration >= shortest
    estimate p = pool(r, method = fixed)
"""


def test_a_forest_has_each_effect_under_its_study_and_bounds_inside_intervals():
    results = sclang.load(SPECS / "meta_analysis.sc").run()
    (forest,) = (own.plot for own in results.record.exhibits if own.result == "review.overall")
    rows = {
        (row.study, row.case): row
        for row in results.rows
        if row.primary and row.result != "review.overall"
    }
    for entry in forest.entries:
        if entry.role == "heading":
            study = entry.label
        elif entry.role != "prediction":
            row = (
                rows.pop((study, entry.label))
                if entry.role == "member"
                else results["review.overall"]
            )
            assert (entry.estimate, entry.interval) == (row.estimate, (row.ci_lower, row.ci_upper))
            assert (entry.bounds or (None, None)) == (row.bound_lower, row.bound_upper)
    assert not rows
    sheet = lay_out(forest, outlined=False)
    lines = {round(line[0, 1], 3): line[:, 0] for line in sheet.lines[forests.INTERVAL]}
    assert len(sheet.lines[forests.BOUNDS]) == sum(bool(e.bounds) for e in forest.entries) - 1
    for box in sheet.lines[forests.BOUNDS]:
        start, end = lines[round(box[:, 1].mean(), 3)]
        assert start < box[:, 0].min() < box[:, 0].max() < end


def test_effects_from_a_table_get_intervals_at_the_level_of_the_pool():
    table = {"paper": list("abcd"), "y": [0.1, 0.5, 0.3, 0.2], "se": [0.1, 0.2, 0.1, 500.0]}
    results, exhibits = figures(
        """synthesis s { data { study = paper; estimate = y; se = se }
        estimate p = pool(confidence = 90%, leave_one_out = true) }""",
        s=table,
    )
    forest = exhibits["s-p-forest"]
    first, second = forest.plot.entries[:2]
    assert first.interval == pytest.approx((0.1 - 0.164485, 0.1 + 0.164485), abs=1e-6)
    assert (first.weight, second.weight) == pytest.approx((1, 0.25))
    assert forest.plot.x.high < 2 and "arrow" in forest.caption
    left_out = [row.estimate for row in results["s.p"].select(quantity="without_study")]
    assert [own.estimate for own in exhibits["s-p-leave-one-out"].plot.entries[:4]] == left_out


def test_a_long_forest_is_paged_between_studies():
    table = review([f"Paper {number}" for number in range(20)])
    exhibits = single_case("multiple_baseline", table, BOUNDS, "study = paper")[1]
    plots = [own.plot for own in exhibits.values() if own.result == "s.p"]
    assert len(plots) == 3 and len({plot.x for plot in plots}) == 1
    headings = [e.label for plot in plots for e in plot.entries if e.role == "heading"]
    assert headings == [f"Paper {number}" for number in range(20)]
    assert [plot.entries[0].role for plot in plots] == ["heading"] * 3
    assert [e.label for e in plots[-1].entries if e.role == "summary"] == ["Pooled"]


def test_a_sensitivity_curve_marks_the_breakdown_point():
    rest = BOUNDS + "sensitivity c = p over shortest in 2 s..30 s step 4 s"
    results, exhibits = single_case("multiple_baseline", staggered(["Ann", "Bo"]), rest)
    (panel,), rows = exhibits["s-c-sensitivity"].plot.panels, results["s.c"].select()
    interval, bounds = panel.bands
    assert interval.x == tuple(row.at["shortest"] for row in rows)
    assert interval.lower == tuple(row.ci_lower for row in rows)
    assert bounds.upper == tuple(row.bound_upper for row in rows)
    assert [mark.at for mark in panel.places] == [results["s.c"].row(quantity="breakdown").estimate]
    assert (panel.x.label, panel.levels) == ("Shortest (s)", (0,))


def test_a_sweep_of_choices_is_a_forest():
    rest = "estimate g = bc_smd(MB1) over model in [MB1, MB2]"
    results, exhibits = single_case("multiple_baseline", staggered(list("abcd")), rest)
    assert [(own.label, own.estimate) for own in exhibits["s-g-sensitivity"].plot.entries] == [
        (f"model = {row.at['model']}", row.estimate) for row in results["s.g"].select()
    ]


def test_power_curves_and_grids():
    results, exhibits = figures(
        "study s { power p = multisite_trial(sites = 9, per_site = 10, effect = 0.3) "
        "over effect in [0.2, 0.4], sites in [40, 10, 20] }"
    )
    power = [
        tuple(results["s.p"].row(effect=effect, sites=sites).estimate for sites in (10, 20, 40))
        for effect in (0.2, 0.4)
    ]
    chart, grid = exhibits["s-p-power"].plot, exhibits["s-p-power-grid"].plot
    assert chart.groups == ("effect = 0.2", "effect = 0.4")
    assert [curve.y for curve in chart.panels[0].curves] == power
    assert (grid.rows, grid.columns, list(grid.cells)) == (
        ("0.2", "0.4"),
        ("10", "20", "40"),
        power,
    )


def test_variance_components_are_bars_with_their_shares():
    rng = np.random.default_rng(0)
    person, rater = np.divmod(np.arange(40), 4)
    score = rng.normal(size=10)[person] + rng.normal(size=4)[rater] + rng.normal(size=40)
    results, exhibits = figures(
        """study s { design generalizability(person, [rater]); data { outcome = score }
        estimate v = variance_components() }""",
        s={"person": person, "rater": rater, "score": score},
    )
    plot, v = exhibits["s-v-variances"].plot, results["s.v"]
    assert [(e.label, e.estimate) for e in plot.entries] == [
        (r.term, r.estimate) for r in v.select()
    ]
    assert [e.cells[2] for e in plot.entries] == [
        f"{r.estimate:.1%}" for r in v.select(quantity="share")
    ]
    assert plot.x.low == 0


@pytest.mark.parametrize("received", ["", "exposure = took"])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "kernel = uniform, bandwidth = 6",
        "polynomial = 2",
        "polynomial = 2, separate_curves = false",
    ],
)
def test_the_gap_at_the_cutoff_is_the_effect(options, received):
    results, exhibits = group_design(
        "discontinuity(cutoff = 50, treated = below)",
        f"outcome = jumping; running = score; {received}",
        f"effect_at_cutoff({options}) given continuity" + ", monotonicity" * bool(received),
        people(),
    )
    gaps = []
    for panel in exhibits["s-e-discontinuity"].plot.panels:
        treated, control = panel.curves
        assert (treated.x[0], control.x[0], treated.group, control.group) == (50, 50, 0, 1)
        assert max(panel.points[0].x) < 50 <= min(panel.points[1].x)
        gaps.append(treated.y[0] - control.y[0])
    assert gaps[0] / (gaps[1] if received else 1) == pytest.approx(results["s.e"].estimate)


def test_balance_shows_each_covariate_before_and_after():
    results, exhibits = group_design(
        "observational",
        "outcome = y; group = group; covariates = [age, score]",
        "average_effect(adjust = weighting) given ignorability",
        people(),
    )
    plot = exhibits["s-e-balance"].plot
    assert plot.covariates == ("score", "age")
    for when in ("before", "after"):
        rows = [
            results["s.e"].row(quantity=f"imbalance_{when}", term=own) for own in plot.covariates
        ]
        assert getattr(plot, when) == tuple(row.estimate for row in rows)


@pytest.mark.parametrize("result", ["conditional_effect(at = 40)", "moderation(se = classical)"])
def test_the_band_meets_zero_at_the_johnson_neyman_boundaries(result):
    roles = "outcome = y; group = group; pretest = score"
    results, exhibits = group_design("randomized", roles, result, people())
    (panel,) = exhibits["s-e-johnson-neyman"].plot.panels
    lower, upper = (
        results["s.e"].row(quantity=f"{end}_boundary").estimate for end in ("lower", "upper")
    )
    assert [mark.at for mark in panel.places] == [lower, upper]
    band = panel.bands[1]
    assert band.upper[band.x.index(lower)] == pytest.approx(0, abs=1e-9)
    assert band.lower[band.x.index(upper)] == pytest.approx(0, abs=1e-9)


def test_residuals_of_a_large_regression_are_thinned_and_keep_the_outlier():
    table = people(20_000)
    table["y"][123] += 60
    roles = "outcome = y; group = group; pretest = score"
    exhibit = group_design("randomized", roles, "average_effect()", table)[1]["s-e-residuals"]
    design = np.column_stack([np.ones(20_000), table["group"] == "t", table["score"]])
    residuals = table["y"] - design @ np.linalg.lstsq(design, table["y"])[0]
    drawn = [y for points in exhibit.plot.panels[0].points for y in points.y]
    assert len(drawn) == 1000 and "About 1,000 points" in exhibit.caption
    assert max(drawn) == pytest.approx(residuals[123] / residuals.std(ddof=3))


def test_a_rosenbaum_curve_breaks_down_where_it_crosses_five_percent():
    table = {"gain": np.random.default_rng(0).normal(0.8, size=40)}
    result = "rosenbaum_bound() over gamma in 1..6 step 0.25"
    exhibits = group_design("matched_pairs", "difference = gain", result, table)[1]
    (panel,) = exhibits["s-e-sensitivity"].plot.panels
    (curve,), (mark,) = panel.curves, panel.places
    assert np.interp(mark.at, curve.x, curve.y) == pytest.approx(panel.levels[0], abs=0.001)
