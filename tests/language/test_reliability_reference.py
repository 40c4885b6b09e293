"""The published tables and the reference fits, through specs."""

import pytest

from tests.language.classrooms import DESIGN, STEADY, figures, study, variances
from tests.running import run
from tests.shared import SHARED, needs_shared

pytestmark = needs_shared

SPLITS = [
    "var(rater:day) == 0; var(class:rater:day) == 0",
    "var(class:day) == 0; var(class:rater:day) == 0",
    "var(class:day) == var(rater:day); var(class:rater:day) == 0",
    "var(class:day) == var(rater:day) == var(class:rater:day)",
]
SCENARIOS = [
    f"assume s{4 * half + split + 1} {{ {SPLITS[split]}; var(rater:segment) == {share} }}"
    for half, share in enumerate(["0", "var(segment)"])
    for split in range(4)
]


def counts(settings):
    return {name: int(settings[f"{name}s"]) for name in ("rater", "day", "segment")}


def test_table_4_from_correlations_and_by_training():
    axes = "rater in [1, 4, 7, 10], day in [1, 4, 7, 10]"
    results = run(
        study(
            DESIGN,
            "let rho = 0.5",
            "variances { correlation(rater) = rho",
            "correlation(day) = 0.75; correlation(segment) = 0.75 }",
            f"sensitivity given = reliability(segment = 6) over {axes}, rho in 0.6..0.9 step 0.1",
            f"sensitivity trained = reliability(segment = 6) over {axes}, "
            "training_correlation in 0.6..0.9 step 0.1",
        )
    )
    cells = figures("raudenbush2011", "table4")
    assert len(cells) == 64
    for settings, _, value in cells:
        at = {"rater": int(settings["raters"]), "day": int(settings["days"])}
        rho = float(settings["rho_r"])
        assert results["s.given"].row(rho=rho, **at).estimate == value
        assert results["s.trained"].row(training_correlation=rho, **at).estimate == value


@pytest.mark.parametrize(
    ("analysis", "count", "sparse", "thirds"),
    [
        ("table6", 288, "day_per_rater = 1", 0.15),  # Table 5 prints each third of .14 as .05.
        ("table6_fully_crossed", 288, "", 0.15),
        ("table6_exact_thirds", 72, "day_per_rater = 1", 0.14),
    ],
)
def test_table_6(analysis, count, sparse, thirds):
    cells = figures("raudenbush2011", analysis)
    assert len(cells) == count
    sweep = (
        f"reliability({sparse}) over rater in [1, 4, 7], day in [1, 4, 7], segment in 2..8 step 2"
    )
    found = {}
    for daily, given in [(0.14, "s1, s2, s3, s5, s6, s7"), (thirds, "s4, s8")][count == 72 :]:
        spec = study(
            variances(daily=daily), *SCENARIOS, f"estimate r = {sweep}, given in [{given}]"
        )
        found |= {tuple(row.at.values()): row.estimate for row in run(spec)["s.r"].select()}
    for settings, _, value in cells:
        assert found[*counts(settings).values(), f"s{settings['scenario']}"] == value, settings


def test_table_3_gives_the_correlations_and_the_decision_studies():
    results = run(
        study(
            variances(0.08, 0.11, 0.13, 0.39),
            f"estimate rho = facet_correlations() given {STEADY}",
            f"estimate r = reliability() given {STEADY} over "
            "rater in [1, 4, 7], day in [1, 4, 7], segment in [6, 8]",
        )
    )
    found = {f"rho_{row.term[0]}": row.estimate for row in results["s.rho"].rows}
    assert found == {name: value for _, name, value in figures("raudenbush2011", "correlations")}
    studies = figures("raudenbush2011", "d_study")
    assert [results["s.r"].row(**counts(own)).estimate for own, _, _ in studies] == [
        value for _, _, value in studies
    ]


FITS = {
    "penicillin": ("design generalizability(sample, [plate])", "diameter", ""),
    "pastes": ("design generalizability(batch, [cask within batch])", "strength", ""),
    "classroom_ratings_simulated": (DESIGN, "score", f"given {STEADY}"),
}


@pytest.mark.parametrize("name", FITS)
def test_the_largest_model_and_its_plans_match_lme4(name):
    design, outcome, given = FITS[name]
    plans, statements = figures(name, "d_study"), []
    for number, (settings, quantity, _) in enumerate(plans):
        plan = [f"{key[:-1]} = {n}" for key, n in settings.items() if key.endswith("s")]
        plan += [f"replicates = {settings.get('assays_per_cask', 1)}"]
        plan += ["error = relative"] * (quantity == "g_relative")
        statements.append(f"estimate r{number} = reliability({', '.join(plan)}) {given}")
    data = f'data "{name}.csv" {{ outcome = {outcome} }}'
    spec = study(design, data, "estimate v = variance_components()", *statements)
    results = run(spec, SHARED / "data" / "group")
    parts = results["s.v"]
    found = {
        "var_" + row.term.replace("cask", "batch:cask").replace(":", "_x_"): row.estimate
        for row in parts.select()
    }
    mean = parts.row(quantity="mean")
    deviance = -2 * parts.row(quantity="log_likelihood").estimate
    found |= {"mean": mean.estimate, "mean_se": mean.se, "reml_deviance": deviance}
    assert found == {quantity: value for _, quantity, value in figures(name, "g_study")}
    assert [results[f"s.r{n}"].estimate for n in range(len(plans))] == [own[2] for own in plans]


def test_the_classroom_data_print_table_2():
    data = 'data "classroom_ratings_simulated.csv" { outcome = score }'
    spec = study(DESIGN, data, "check table = observational_model()")
    text = " ".join(run(spec, SHARED / "data" / "group").to_text().split())
    assert (
        "term cells see class* = class 240 rater* = rater 26 day* = day 167 "
        "class:rater* = class:rater 411 "
        "class:day* = class:day + rater:day + class:rater:day 1,067 1,2 "
        "residual* = segment + rater:segment 6,390 3"
    ) in text
    assert "nearly confounded, as only 12 of 1,067 cells" in text
