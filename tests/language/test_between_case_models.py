"""What a spec's model means, checked against dense algebra on matrices built from the table."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from tests.between_case import fitted, headline, own, refused, simulated, spec
from tests.running import figure, notes, run

LEVELS = "random level by case"
STEP = f"fixed level + treatment; {LEVELS}"
A, B = 4, 11


def study(phases=None, **layout):
    """With missed sessions, cases of unequal length, and covariates."""
    table = simulated(phases=phases, **layout)
    number = table.case.str.split().str[1].astype(int)
    table = table.assign(
        age=number**2 % 7 + 5.0,
        sex=np.where(number % 3, "girl", "boy"),
        mood=np.random.default_rng(1).normal(size=len(table)),
        outcome=table.outcome.mask(np.arange(len(table)) % 13 == 6),
    )
    return table[(number != 2) | (table.time < 13)]


def columns(table, terms, decay):
    """Each term on each observed row, and its mean over cases if treated and if not."""
    treated = (table.phase == "B") * 1.0
    keys = [table.cluster, table.case, table.series]
    basic = {
        "level": 1.0 + 0 * treated,
        "trend": table.time - B,
        "treatment": treated,
        "treatment_trend": treated.groupby(keys).cumsum(),
        "decaying": treated.groupby(keys).transform(
            lambda own: np.convolve(own, (1 - decay) * decay ** np.arange(len(own)))[: len(own)]
        ),
        "age": table.age,
        "mood": table.mood,
        "sex": (table.sex == "girl") * 1.0,
    }
    untreated = {"trend": 0, "treatment": 0, "treatment_trend": 0, "decaying": 0}
    arm = {"trend": 0, "treatment": 1, "treatment_trend": B - A, "decaying": 1}

    def matrix(values):
        products = dict.fromkeys(terms.split(" + "), basic["level"])
        for term in products:
            for factor in term.split(":"):
                name, _, power = factor.partition("(")[0].partition("^")
                products[term] = products[term] * values[name] ** int(power or 1)
        return pd.DataFrame(products)[table.outcome.notna()]

    means = [matrix(basic | own).groupby(table.case).mean().mean() for own in (arm, untreated)]
    return matrix(basic).to_numpy(), *(mean.to_numpy() for mean in means)


class Oracle:
    """Equations (3.25) to (3.41) at the variances that a result reports."""

    def __init__(self, result, table, fixed, random):
        decays = result.select(quantity="decay")
        decay = decays[0].estimate if decays else 0
        self.rows = rows = table.dropna(subset="outcome")
        self.fixed, treated, untreated = columns(table, fixed, decay)
        self.contrast = treated - untreated
        self.lags = np.abs(np.subtract.outer(*[rows.time.to_numpy()] * 2))
        self.names, self.values, self.shapes, self.weights = [], [], {}, []
        self.loadings = {}
        for name in ("error_variance", "treated_error_variance", "autocorrelation"):
            for row in result.select(quantity=name):
                self._add(name, row.estimate, name == "error_variance")
        for row in result.select(quantity="moving_average"):
            self._add("moving_average", row.estimate, 0)
        for level, terms in random.items():
            z, _, at_b = columns(table, terms, decay)
            self.loadings[level] = z
            names = terms.replace(", decay = 0.4", "").split(" + ")
            for i, j in zip(*np.triu_indices(len(names)), strict=True):
                term = f"{', '.join(dict.fromkeys([names[i], names[j]]))} by {level}"
                value = figure(result, "variance" if i == j else "covariance", term=term)
                self._add(term, value, at_b[i] * at_b[j] * (1 + (i != j)))
                shape = np.outer(z[:, i], z[:, j])
                self.shapes[term] = self.same(level) * (shape if i == j else shape + shape.T)
        self.values, self.weights = np.array(self.values), np.array(self.weights, float)
        self.same_series = self.same("series")

    def _add(self, name, value, weight):
        self.names.append(name)
        self.values.append(value)
        self.weights.append(weight)

    def same(self, level):
        levels = ["cluster", "case", "series"]
        unit = self.rows.groupby(levels[: levels.index(level) + 1]).ngroup().to_numpy()
        return unit[:, None] == unit

    def covariance(self, values):
        own = dict(zip(self.names, values, strict=True))
        theta = own.get("moving_average", 0)
        linked = own.get("autocorrelation", 0) ** self.lags
        linked = linked + (self.lags == 1) * theta / (1 + theta**2)
        baseline = own["error_variance"]
        sd = np.where(self.rows.phase == "B", own.get("treated_error_variance", baseline), baseline)
        errors = np.sqrt(np.outer(sd, sd)) * linked * self.same_series
        return errors + sum(own[name] * shape for name, shape in self.shapes.items())

    def figures(self):
        x, y, total = self.fixed, self.rows.outcome.to_numpy(), self.weights @ self.values
        precision = np.linalg.inv(self.covariance(self.values))
        spread = np.linalg.inv(x.T @ precision @ x)
        projection = precision - precision @ x @ spread @ x.T @ precision
        self.coefficients, self.residuals = spread @ x.T @ precision @ y, projection @ y
        steps = 1e-30j * np.eye(len(self.values))
        slopes = np.array([self.covariance(self.values + step).imag * 1e30 for step in steps])
        pulled = projection @ slopes
        inverse = np.linalg.inv(np.einsum("sij,tji->st", pulled, pulled) / 2)
        score = (slopes @ self.residuals @ self.residuals - np.einsum("sii->s", pulled)) / 2
        self.promised_rise = score @ inverse @ score / 2
        df = 2 * total**2 / (self.weights @ inverse @ self.weights)
        correction = 1 - 3 / (4 * df - 1)
        g = correction * self.contrast @ self.coefficients / np.sqrt(total)
        kappa2, inflation = self.contrast @ spread @ self.contrast / total, df / (df - 2)
        variance = correction**2 * (inflation * kappa2 + g**2 * (inflation - correction**-2))
        return g, np.sqrt(variance), df


TRENDS = "level + trend + treatment + treatment_trend"
DECAYING = "level + decaying(treatment)"
CASE = {"case": "level"}
MODELS = {
    "MB1": ("level + treatment", CASE, "ar1", {}),
    "MB2": ("level + treatment", {"case": "level + treatment"}, "ar1", {}),
    "MB4": (TRENDS, {"case": "level + trend"}, "ar1", {}),
    "curves": (f"{TRENDS} + trend^2 + treatment_trend^2", CASE, "ar1", {}),
    "effect by calendar": ("level + trend + treatment + treatment:trend", CASE, "ar1", {}),
    "moving average": ("level + treatment", CASE, "ma1", {}),
    "variance by phase": (TRENDS, CASE, "ar1(by_phase = true)", {}),
    "both": ("level + treatment", CASE, "ma1(by_phase = true)", {}),
    "covariates": ("level + treatment + mood + sex + treatment:sex", CASE, "ar1", {}),
    "curved moderator": ("level + treatment + treatment:age + treatment:age^2", CASE, "ar1", {}),
    "two moderators": ("level + treatment + treatment:age:mood", CASE, "independent", {}),
    "three levels": (
        "level + treatment",
        {"cluster": "level", "case": "level", "series": "level + treatment"},
        "ar1",
        {"clusters": 3, "series": 2, "sessions": 14},
    ),
    "decay": (DECAYING, {"case": DECAYING}, "ar1", {"phases": "ABAB"}),
    "stated decay": ("level + decaying(treatment, decay = 0.4)", CASE, "ar1", {"phases": "BAB"}),
}


@pytest.mark.parametrize("name", MODELS)
def test_g_is_that_of_the_dense_formulas(name):
    fixed, random, errors, layout = MODELS[name]
    table = study(**layout)
    levels = "; ".join(f"random {terms} by {level}" for level, terms in random.items())
    g = fitted(
        table,
        f"times {{ A = {A}; B = {B} }}; " + own(f"fixed {fixed}; {levels}; errors {errors}"),
        design="reversal" if "phases" in layout else "multiple_baseline",
        roles="; ".join(f"{level} = {level}" for level in random if level != "case"),
    )
    oracle = Oracle(g, table, fixed, random)
    assert headline(g) == pytest.approx(oracle.figures(), rel=1e-5)
    assert oracle.promised_rise < 1e-6 or "boundary" in notes(g)


def test_each_case_has_its_empirical_bayes_line():
    table = study()
    g = fitted(table, f"times {{ A = {A}; B = {B} }}; estimate g = bc_smd(MB4)")
    oracle = Oracle(g, table, TRENDS, {"case": "level + trend"})
    oracle.figures()
    level, both, trend = oracle.values[-3:]
    for case in table.case.unique():
        mine = (oracle.rows.case == case).to_numpy()
        pull = oracle.residuals[mine] @ oracle.loadings["case"][mine]
        line = oracle.coefficients[:2] + np.array([[level, both], [both, trend]]) @ pull
        found = [row.estimate for row in g.select(quantity="empirical_bayes", case=case)]
        assert found == pytest.approx(line, abs=1e-6)


def test_a_unit_has_predictions_only_for_the_terms_that_vary_at_its_level():
    model = "fixed level + treatment; random level by cluster; random level + treatment by case"
    g = fitted(simulated(clusters=3), own(model), roles="cluster = cluster")
    rows = g.select(quantity="empirical_bayes")
    assert [row.term for row in rows if row.case is None] == ["level"] * 3
    assert len(rows) == 3 + 2 * 6


@pytest.mark.parametrize("confidence", [0.9, 0.95])
def test_intervals(confidence):
    table, tail = simulated(), (1 - confidence) / 2
    g = fitted(table, f"bc_smd(MB1, confidence = {confidence})")
    assert g.ci_upper - g.estimate == pytest.approx(stats.t.isf(tail, g.df) * g.se)
    g = fitted(table, f"bc_smd(MB1, confidence = {confidence}, interval = noncentral)")
    kappa, delta = figure(g, "kappa"), figure(g, "uncorrected_smd")
    lower = optimize.brentq(lambda at: stats.nct.sf(delta / kappa, g.df, at) - tail, 0, 10)
    assert g.ci_lower == pytest.approx(kappa * lower)
    assert f"noncentral {confidence:.0%} interval" in g.method


def test_toward_turns_the_effect_and_its_interval():
    plain = fitted(simulated(), "bc_smd(MB1, interval = noncentral)")
    body = "estimate g = bc_smd(MB1, interval = noncentral, toward = increase)"
    turned = fitted(simulated(), f"improvement decrease; {body}")
    assert (turned.estimate, turned.ci_lower) == (-plain.estimate, -plain.ci_upper)


def test_the_decay_is_at_the_peak_of_its_profile_and_its_interval_is_1_92_below():
    table = simulated(4, 32, phases="ABAB")
    built = (table.phase == "B").groupby(table.case).transform(lambda own: own.ewm(1).mean())
    table = table.assign(outcome=table.outcome + 30 * built)
    g = fitted(table, "bc_smd(TR3)", design="reversal")
    decay = g.row(quantity="decay")

    def fall(at):
        model = f"fixed level + decaying(treatment, decay = {at}); {LEVELS}; errors ar1"
        refit = fitted(table, own(model), design="reversal")
        return figure(g, "log_likelihood") - figure(refit, "log_likelihood")

    assert min(fall(decay.estimate - 0.003), fall(decay.estimate + 0.003)) > 0
    assert [fall(decay.ci_lower), fall(decay.ci_upper)] == pytest.approx([1.9207] * 2, abs=0.002)
    assert "never levels off" not in notes(g)


def test_an_effect_that_keeps_growing_has_no_known_equilibrium():
    table = simulated()
    since = (table.phase == "B").groupby(table.case).cumsum()
    assert "never levels off" in notes(
        fitted(table.assign(outcome=table.outcome + 20 * since), "bc_smd(TR3)")
    )


@pytest.mark.parametrize(
    ("model", "design"),
    [
        (f"{STEP}; errors ar1", "multiple_baseline"),
        (f"{STEP}; errors ma1", "multiple_baseline"),
        (f"fixed {TRENDS}; random level + trend by case; errors ar1", "multiple_baseline"),
        (f"fixed level + decaying(treatment, decay = 0.1); {LEVELS}", "reversal"),
        (f"{STEP}; errors ar1", "reversal"),
        (f"{STEP}; errors ar1", "alternating"),
    ],
)
def test_moments_agree_with_reml_in_a_large_study(model, design):
    phases = {"reversal": "ABAB", "alternating": "ABBABAABABBAABAA"}.get(design)
    body = f"times {{ A = 4; B = 7 }}; {own(model, 'method = moments')}; estimate r = bc_smd(own)"
    results = run(spec(body, design), s=simulated(120, phases=phases))
    moments, reml = results["s.g"], results["s.r"]
    assert moments.estimate == pytest.approx(reml.estimate, abs=1.5 * reml.se)
    assert moments.se == pytest.approx(reml.se, rel=0.5)
    assert moments.method.startswith("moments")


def test_a_variance_extrapolated_by_moments_asks_for_an_earlier_b():
    _, words = refused(simulated(), "bc_smd(MB5, method = moments)")
    assert "uncorrected ratio" in words
    assert "choose a B nearer the baselines" in words


def compared(table, first, second, models="", **declared):
    return fitted(table, f"{models}\ncheck g = compare({first}, {second})", **declared)


def test_one_more_random_term_is_tested_against_the_mixture():
    test = compared(simulated(), "MB1", "MB2")
    fits = {name: fitted(simulated(), f"bc_smd({name})") for name in ("MB1", "MB2")}
    smaller, larger = (figure(fit, "log_likelihood") for fit in fits.values())
    assert test.estimate == pytest.approx(2 * (larger - smaller))
    assert test.p_value == pytest.approx(stats.chi2.sf(test.estimate, [1, 2]).mean())
    assert figure(test, "aic", term="MB2") == pytest.approx(2 * 7 - 2 * larger)
    assert compared(simulated(), "MB2", "MB1").p_value == test.p_value


def test_errors_are_tested_against_chi_square_or_not_at_all():
    test = compared(simulated(), "plain", "MB1", f"model plain {{ {STEP} }}")
    assert test.p_value == pytest.approx(stats.chi2.sf(test.estimate, 1))
    test = compared(simulated(), "brief", "MB1", f"model brief {{ {STEP}; errors ma1 }}")
    assert test.p_value is None
    assert "lower AIC" in notes(test)


def test_whether_a_level_varies_at_all_can_be_tested():
    nested = f"model nested {{ {STEP}; random level by cluster; errors ar1 }}"
    table = simulated(9, clusters=3)
    table = table.assign(outcome=table.outcome + 15 * (table.cluster == "school 1"))
    test = compared(table, "MB1", "nested", nested, roles="cluster = cluster")
    assert test.estimate > 0
    assert test.p_value == pytest.approx(stats.chi2.sf(test.estimate, 1) / 2)


def test_models_with_their_own_decays_are_compared_with_a_caution():
    test = compared(simulated(4, phases="ABAB"), "TR3", "TR4", design="reversal")
    assert "roughly comparable" in notes(test)


@pytest.mark.parametrize(
    ("body", "change"),
    [
        ("check g = compare(MB1, MB2)", {"outcome": 1.0}),
        (own(f"fixed level + treatment + age; {LEVELS}"), {"age": np.nan}),
    ],
)
def test_one_faulty_measure_leaves_the_others(body, change):
    table = study()
    both = pd.concat([table.assign(kind="sound"), table.assign(kind="faulty", **change)])
    g = fitted(both, body, roles="measure = kind")
    assert g.row(measure="sound").estimate == pytest.approx(fitted(table, body).estimate)
    assert headline(g.row(measure="faulty")) == (None, None, None)
    assert g.row(measure="faulty").notes


def test_a_sweep_gives_what_separate_runs_give():
    body = "estimate one = bc_smd(MB3); sensitivity g = one over B in [6, 9], model in [MB3, MB4]"
    swept = fitted(simulated(), body).row(B=9, model="MB4")
    alone = fitted(simulated(), "times { B = 9 }; estimate g = bc_smd(MB4)")
    assert headline(swept) == pytest.approx(headline(alone))
