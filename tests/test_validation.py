"""Every figure of ours in docs/validation.md, against a real run."""

import re
from functools import cache

import pytest

import sclang
from tests.language.classrooms import DESIGN, STEADY, study, variances
from tests.running import ROOT, run
from tests.shared import SHARED, needs_shared

PAGE = (ROOT / "docs" / "validation.md").read_text(encoding="utf-8")
SHOWN = dict(re.findall(r"^\| ((?:Table|Step) [^|]+) \| [-\d., ]+ \| ([-\d., ]+) \|", PAGE, re.M))
G, POINT = ("estimate", "se", "df"), ("estimate", "se")
BOUNDS = ("bound_lower", "bound_upper", "ci_lower", "ci_upper")
BETWEEN, WITHIN = "design_comparable", "measurement_comparable"
FROM_DATA = {
    "Table 4.1, Saddler, moments": (f"{BETWEEN}/saddler", "saddler.by_moments", None, G),
    "Table 4.1, Saddler, MB1": (f"{BETWEEN}/saddler", "saddler.g", None, G),
    "Table 4.2, Laski, MB1": (f"{BETWEEN}/laski", "laski.constant", None, G),
    "Table 4.2, Laski, MB2": (f"{BETWEEN}/laski", "laski.varying", None, G),
    "Table 4.3, Schutte, MB3": (f"{BETWEEN}/schutte", "fatigue.mb3", None, G),
    "Table 4.4, Anglesea, TR1": (f"{BETWEEN}/anglesea", "anglesea.constant", None, G),
    "Table 4.5, Lambert, TR1": (f"{BETWEEN}/lambert", "lambert.transient", None, G),
    "Table 5.4, Romaniuk, Brooke": (f"{WITHIN}/romaniuk", "choice.prevalence", "Brooke", POINT),
    "Table 5.5, Moes, Carl": (f"{WITHIN}/moes", "moes.prevalence", "Carl", BOUNDS),
    "Table 5.5, Moes, pooled": (f"{WITHIN}/moes", "moes.average", None, BOUNDS),
    "Table 5.6, Shogren, model 1": (f"{WITHIN}/shogren", "choice.overall", None, BOUNDS),
}


def table_4(raters, days, correlation):
    others = "correlation(day) = 0.75; correlation(segment) = 0.75"
    return (
        DESIGN,
        f"variances {{ correlation(rater) = {correlation}; {others} }}",
        f"estimate e = reliability(rater = {raters}, day = {days}, segment = 6)",
    )


def table_6(counts):
    return variances(), f"estimate e = reliability({counts}, day_per_rater = 1) given {STEADY}"


def step_6(more=""):
    trial = "sites = 15, per_site = 6, effect = 0.75, effect_variance = 0.05"
    return (f"power e = multisite_trial({trial}{more}) over reliability in [1, 0.25]",)


FROM_FIGURES = {
    "Table 4, 1 rater, 1 day, correlation .6": table_4(1, 1, 0.6),
    "Table 4, 4 raters, 4 days, correlation .8": table_4(4, 4, 0.8),
    "Table 6, scenario 1, 1 rater, 1 day, 2 segments": table_6("rater = 1, day = 1, segment = 2"),
    "Table 6, scenario 1, 7 raters, 4 days, 6 segments": table_6("rater = 7, day = 4, segment = 6"),
    "Step 6, power at reliabilities 1 and .25, by equation 12": step_6(),
    "Step 6, the same with `site_share = 15%`": step_6(", site_share = 15%"),
}


@cache
def results(spec):
    return sclang.load(SHARED / "conformance" / f"{spec}.sc").run()


def assert_shown(label, values):
    decimals = len(SHOWN[label].rpartition(".")[2])
    assert ", ".join(f"{value:.{decimals}f}" for value in values) == SHOWN[label]


def test_every_figure_on_the_page_is_checked():
    assert set(SHOWN) == {*FROM_DATA, *FROM_FIGURES}


@needs_shared
@pytest.mark.parametrize("label", FROM_DATA)
def test_the_dissertation(label):
    spec, result, case, fields = FROM_DATA[label]
    row = results(spec)[result].row(case=case)
    assert_shown(label, [getattr(row, field) for field in fields])


@pytest.mark.parametrize("label", FROM_FIGURES)
def test_the_reliability_paper(label):
    assert_shown(label, [row.estimate for row in run(study(*FROM_FIGURES[label]))["s.e"].select()])
