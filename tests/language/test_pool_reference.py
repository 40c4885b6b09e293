"""Every row of the reference figures for pooling, through specs."""

from functools import cache
from statistics import NormalDist

import pytest
from scipy import special

from tests.language.cases import analyses, assert_matches, figures
from tests.running import run
from tests.shared import SHARED, dataset, needs_shared, reference, settings_of

pytestmark = needs_shared

METHODS = {"fixed_effect": "fixed", "random_DL": "dersimonian_laird", "random_REML": "reml"}
Z = NormalDist().inv_cdf(0.975)


def of_measures(*measures):
    return analyses(reference("meta"), lambda row: row["measure"] in measures)


def pooled(data, arguments, study="study"):
    roles = f"study = {study}; estimate = estimate; variance = variance"
    spec = f"synthesis s {{ data {{ {roles} }}; estimate e = pool({arguments}) }}"
    return run(spec, s=data)["s.e"]


@pytest.mark.parametrize("rows", of_measures(*METHODS))
def test_two_levels(rows):
    if rows[0]["dataset"] == "none":
        settings = settings_of(rows[0])
        data = {name: settings[f"{name}s"].split() for name in ("estimate", "variance")}
    else:
        data = dict(dataset(rows[0]["dataset"]))
    data["row"] = list(range(len(data["estimate"])))
    method = f"method = {METHODS[rows[0]['measure']]}"
    result = pooled(data, f"{method}, knapp_hartung = false", "row")
    support = {row.quantity: row.estimate for row in result.rows}
    found = figures(result.row()) | {
        **figures(pooled(data, f"{method}, knapp_hartung = true", "row").row(), "kh_"),
        "tau2": support.get("study_variance"),
        "I2": support.get("i_squared"),
        "Q": support["q"],
        "Q_p": result.row(quantity="q").p_value,
    }
    assert_matches(found, rows)


@pytest.mark.parametrize("rows", of_measures("three_level", "three_level_regression"))
def test_three_levels(rows):
    data = dataset("shogren_effects").assign(direct=lambda t: (t.procedure != "PIR") * 1)
    moderated = "moderator" in rows[0]["settings"]
    moderators = ", moderators = [direct]" * moderated
    robust, model = (pooled(data, f"robust = {flag}{moderators}") for flag in ("true", "false"))
    term = "direct" if rows[0]["case"] == "direct" else "intercept"
    chosen = {"quantity": "coefficient", "term": term} if moderated else {}
    row = model.row(**chosen)
    found = {
        **figures(row),
        **figures(robust.row(**chosen), "cr2_"),
        # These rows have metafor's normal interval; sclang's is t, and is checked by Table 5.6.
        "ci_lower": row.estimate - Z * row.se,
        "ci_upper": row.estimate + Z * row.se,
        "var_study": robust.row(quantity="study_variance").estimate,
        "var_case": robust.row(quantity="case_variance").estimate,
        "Q_residual": robust.row(quantity="q_within" if moderated else "q").estimate,
    }
    assert_matches(found, rows)


SHOGREN = """
assume counted {{ unchanged(mean_duration); brief_events }}
assume bouts {{ {claims} }}
assume lapses {{ {mirrored} }}

study problems {{
  design reversal
  data "shogren.csv" {{ {roles}; where Case != "Kelly" and Recording_procedure in {first} }}
  {phases}; improvement decrease
  recording by Recording_procedure {{
    "EC" = event_count(scale = count)
    "PIR" = partial_interval(active = seconds(interval_length), scale = proportion)
  }}
  estimate effect = {estimand}() given bouts, counted
}}
study timed {{
  design reversal
  data "shogren.csv" {{ {roles}; where Recording_procedure not in {first} }}
  {phases}; improvement decrease
  recording by Recording_procedure {{
    "CDR" = continuous(scale = proportion); "MTS" = momentary(scale = proportion)
  }}
  estimate effect = {estimand}(bias_correct = {corrected})
}}
study engagement {{
  design reversal
  data "shogren.csv" {{ {roles}; where Case == "Kelly" }}
  {phases}; recording whole_interval(active = 10 s, scale = proportion); improvement increase
  estimate effect = {estimand}({kelly}) given lapses
}}
synthesis choice {{
  estimate model = pool([problems.effect, timed.effect, engagement.effect], robust = false)
  estimate robust = pool([problems.effect, timed.effect, engagement.effect])
}}
"""
SHORTEST = "mean_duration >= 10 s"
LIMITS = f"""{SHORTEST}; mean_duration <= 1 min
    P(interim < 10 s) <= 15%; P(interim < 15 s) <= 25%; P(interim < 30 s) <= 50%"""
CLAIMS = {1: SHORTEST, 2: LIMITS, 3: LIMITS, 4: "unchanged(mean_duration); exponential(interim)"}


@cache
def table_5_6(model, corrected):
    """Kelly's engagement is a whole-interval record, so her claims exchange the two periods."""
    claims, odds = CLAIMS[model], model > 2
    spec = SHOGREN.format(
        claims=claims,
        mirrored="duration".join(p.replace("duration", "interim") for p in claims.split("interim")),
        roles="study = Study; case = Case; time = Session; phase = Phase; outcome = outcome",
        first='["EC", "PIR"]',
        phases='phases { baseline = "No Choice"; treatment = "Choice" }',
        estimand="log_prevalence_odds_ratio" if odds else "log_prevalence_ratio",
        corrected=str(corrected).lower(),
        kelly="toward = decrease" if odds else "of = absence",
    )
    return run(spec, SHARED / "data" / "single_case")


@pytest.mark.parametrize("rows", of_measures("three_level_bounds"))
def test_the_four_models_of_table_5_6(rows):
    results = table_5_6(int(rows[0]["case"][6]), "uncorrected" not in rows[0]["settings"])
    model, robust = results["choice.model"], results["choice.robust"]
    assert model.row(quantity="effects").estimate == 27
    found = figures(model.row())
    names = {"var_study": "study_variance", "var_case": "case_variance", "I2": "i_squared"}
    for end in ("lower", "upper"):
        term = f"{end} end"
        found |= {
            f"{name}_{end}": robust.row(quantity=quantity, term=term).estimate
            for name, quantity in names.items()
        }
        bound = robust.row(quantity="bound", term=term)
        found |= {f"cr2_se_{end}": bound.se, f"cr2_df_{end}": bound.df}
        found[f"se_{end}"] = model.row(quantity="bound", term=term).se
    if prevalence := float(settings_of(rows[0]).get("baseline_prevalence", 0)):
        for name, limit in (("least", model.ci_upper), ("most", model.ci_lower)):
            after = special.expit(special.logit(prevalence) + limit)
            found[f"percent_reduction_{name}"] = 100 * (1 - after / prevalence)
    assert_matches(found, rows)
