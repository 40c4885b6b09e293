"""Every reference figure for the between-case effect size, and real files, through specs."""

import re
from itertools import groupby

import pytest

from tests.running import figure, notes, run
from tests.shared import SHARED, dataset, needs_shared, reference

pytestmark = needs_shared

ROWS = reference("bc_smd")
ANALYSIS = ("dataset", "filter", "model", "method", "fixed", "random", "errors", "A", "B")
ANALYSES = [list(rows) for _, rows in groupby(ROWS, lambda row: [row[key] for key in ANALYSIS])]
COLUMNS = r"outcome=(\w+), time=(\w+), phase=(\w+) \(baseline='(\w+)', treatment='(\w+)'\)"
TERMS = {
    "1": "level",
    "trt": "treatment",
    "time": "trend",
    "trt_time": "treatment_trend",
    "trt_decay": "decaying(treatment)",
}
METHODS = {
    "reml": "method = reml",
    "reml_average_information": "information = average",
    "reml_twice_adjusted": "correction = twice",
    "hps": "method = moments",
}
QUANTITIES = {
    "n_obs": "observations",
    "delta": "uncorrected_smd",
    "numerator": "effect",
    "total_var": "total_variance",
    "treated_total_var": "treated_total_variance",
    "sigma2": "error_variance",
    "sigma2_treatment": "treated_error_variance",
    "phi": "autocorrelation",
    "ma_theta": "moving_average",
    "rho": "intraclass_correlation",
    "loglik": "log_likelihood",
    "omega": "decay",
    "beta": "coefficient",
    "var": "variance",
    "cov": "covariance",
}


def model_text(name, row, decay=None, fewer=0):
    """`fewer` drops random terms from the end."""
    decay = decay or "".join(re.findall(r"omega=([\d.]+)", row["fixed"]))

    def terms(text, fewer=0):
        names = re.sub(r"\(.*\)", "", text).split(" + ")
        spelt = " + ".join(TERMS[name] for name in names[: len(names) - fewer])
        return spelt.replace("(treatment)", f"(treatment, decay = {decay})") if decay else spelt

    levels = (part.split(": ") for part in row["random"].replace("group", "cluster").split("; "))
    random = "; ".join(f"random {terms(text, fewer)} by {level}" for level, text in levels)
    errors = row["errors"].replace("+phase_variances", "(by_phase = true)")
    return f"model {name} {{ fixed {terms(row['fixed'])}; {random}; errors {errors} }}"


def analysed(row, body):
    notes = (other["note"] for other in ROWS if other["dataset"] == row["dataset"])
    outcome, time, phase, baseline, treatment = re.search(COLUMNS, next(notes)).groups()
    roles = [f"case = case; time = {time}; phase = {phase}; outcome = {outcome}"]
    roles += ["cluster = group"] * ("group" in row["random"])
    roles += ["series = series"] * ("series" in row["random"])
    roles += [f"where {row['filter']}"] * bool(row["filter"])
    text = f"""study s {{
      design {"reversal" if row["design"] == "reversal" else "multiple_baseline"}
      data "{row["dataset"]}.csv" {{ {"; ".join(roles)} }}
      phases {{ baseline = "{baseline}"; treatment = "{treatment}" }}
      {f"times {{ A = {row['A']}; B = {row['B']} }}" if row["A"] else ""}
      {body}
    }}"""
    tables = {"s": classroom_schedule(row)} if "classroom" in row["fixed"] else {}
    return run(text, SHARED / "data" / "single_case", **tables)


def classroom_schedule(row):
    """Rows with no outcome say what the classroom had on the days that a pupil missed."""
    seen = dataset("lambert", row["filter"])
    days = seen[["measure", "case"]].drop_duplicates()
    table = days.merge(seen[["time"]].drop_duplicates(), "cross")
    table = table.merge(seen[["case", "time", "outcome"]], "left")
    first = table.time.between(9, 14) | (table.time >= 23)
    second = table.time.between(11, 16) | (table.time >= 24)
    treated = first.where(table.case.str.contains("A"), second)
    return table.assign(treatment=treated.map({False: "SSR", True: "RC"}))


def answer(results, row):
    name = row["quantity"]
    if name in ("lrt_statistic", "lrt_p"):
        return getattr(results["s.fit"], "p_value" if name == "lrt_p" else "estimate")
    g = results["s.symmetric"]
    if name in ("g", "se", "df"):
        return getattr(g, "estimate" if name == "g" else name)
    if match := re.fullmatch(r"(ci_\w+)_(symmetric|noncentral)", name):
        return getattr(results[f"s.{match[2]}"], match[1])
    if match := re.fullmatch(r"(g_at_)?omega_(ci_\w+)", name):
        decay = getattr(g.row(quantity="decay"), match[2])
        if not match[1]:
            return decay
        refit = analysed(row, f"{model_text('m', row, decay)}; estimate g = bc_smd(m)")
        return refit["s.g"].estimate
    quantity, level, terms, se = re.fullmatch(
        r"(\w+?)(?:\[(?:(\w+):)?(.*)\])?(_se)?", name
    ).groups()
    term = terms and ", ".join(TERMS[term] for term in terms.split(","))
    term = f"{term} by {level.replace('group', 'cluster')}" if level else term
    found = g.row(quantity=QUANTITIES.get(quantity, quantity), term=term)
    return found.se if se else found.estimate


@pytest.mark.parametrize(
    "rows",
    ANALYSES,
    ids=lambda rows: "-".join(rows[0][key] for key in ("dataset", "model", "method")),
)
def test_reference_figures(rows):
    first = rows[0]
    body = [model_text("m", first)]
    if " vs " in first["model"]:
        body += [model_text("smaller", first, fewer=1), "check fit = compare(smaller, m)"]
    else:
        body += [
            f"estimate {kind} = bc_smd(m, {METHODS[first['method']]}, interval = {kind})"
            for kind in ("symmetric", "noncentral")
        ]
    results = analysed(first, "\n".join(body))
    for row in rows:
        expected = pytest.approx(float(row["value"]), abs=float(row["tolerance"]))
        assert answer(results, row) == expected, row["quantity"]
    if " optimum" in first["note"]:
        noted = "boundary estimate" in notes(results["s.symmetric"])
        assert noted == ("boundary optimum" in first["note"])


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("schutte", (2, 9)),
        ("albermorgan", (5, 31)),
        ("thiemann2001", (9, 15)),
        ("bryant2018", (5, 54)),
    ],
)
def test_default_times(name, times):
    row = next(row for row in ROWS if (row["dataset"], row["model"]) == (name, "MB3"))
    g = analysed(row | {"A": ""}, f"{model_text('m', row)}; estimate g = bc_smd(m)")["s.g"]
    assert (figure(g, "A"), figure(g, "B")) == times
    assert "A and B took the default" in notes(g)


def as_saved(name, roles, phases, design="multiple_baseline"):
    text = f"""study s {{
      design {design}
      data "{name}.csv" {{ time = session; outcome = outcome; {roles} }}
      phases {{ {phases} }}
      estimate g = bc_smd(MB1)
    }}"""
    return run(text, SHARED / "data" / "as_saved")["s.g"]


NAMED = 'baseline = "baseline"; treatment = "intervention"'


def test_a_fragile_fit_gives_the_other_figure():
    g = as_saved("krupp", "case = case; phase = condition", NAMED)
    assert g.estimate == pytest.approx(0.068, abs=0.003)
    assert "is near 1, so the fit is fragile" in notes(g)
    assert "With independent errors the effect size is 2.53, not 0.07" in notes(g)


def test_two_teachers_with_missed_sessions():
    g = as_saved("mesa", "case = case; phase = condition", "baseline = 0; treatment = 1")
    assert (g.estimate, g.se) == pytest.approx((0.641, 0.518), abs=0.002)
    assert "only two cases" in notes(g)
    assert "8 rows" in notes(g)


def test_a_reversal_with_a_third_condition():
    phases = """baseline = "No Choice"; treatment = "Choice"
      ignore = "Differential reinforcement of alternative behavior" """
    roles = 'case = case; phase = condition; where case != "Riley"'
    g = as_saved("romaniuk", roles, phases, "reversal")
    assert (g.estimate, g.se) == pytest.approx((-1.093, 0.226), abs=0.002)
