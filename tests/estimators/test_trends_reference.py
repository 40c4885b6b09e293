"""Every ql_trend, ql_serial and gradual_effects row of the reference figures."""

from functools import cache

import numpy as np
import pytest

from sclang.estimators.trends import PIECEWISE, STABLE, Family, fit_gradual, fit_serial, fit_trend
from tests.shared import dataset, needs_shared, reference, settings_in


def trend_quantities(inputs, settings):
    def fit(**options):
        return fit_trend(*inputs, PIECEWISE, follow_up=int(settings["follow_up"]) + 1, **options)

    pooled, separate = fit(), fit(dispersion="separate")
    return {
        "intercept": pooled.supporting["level"].value,
        "baseline_slope": pooled.supporting["trend"].value,
        "level_change": pooled.supporting["treatment"].value,
        "slope_change": pooled.supporting["treatment_trend"].value,
        "effect": pooled.effect.value,
        "dispersion_pooled": pooled.supporting["dispersion"].value,
        "dispersion_baseline": separate.supporting["dispersion_baseline"].value,
        "dispersion_treatment": separate.supporting["dispersion_treatment"].value,
        "V_M_pooled": pooled.effect.se**2,
        "V_M_separate": separate.effect.se**2,
        "V_R": fit(robust=True).effect.se ** 2,
    }


def serial_quantities(inputs, settings):
    fit = fit_serial(*inputs, STABLE, estimator=settings["estimator"])
    return {
        "effect": fit.effect.value,
        "variance": fit.effect.se**2,
        "dispersion": fit.supporting["dispersion"].value,
        "sigma2": fit.supporting["latent_variance"].value,
        "rho": fit.supporting["autocorrelation"].value,
    }


def gradual_quantities(inputs, settings):
    fit = fit_gradual(*inputs, follow_up=int(settings["m"]))
    return {
        "intercept": fit.supporting["level"].value,
        "effect": fit.effect.value,
        "se_effect": fit.effect.se,
        "omega": fit.supporting["decay"].value,
        "se_omega": fit.supporting["decay"].se,
        "dispersion": fit.supporting["dispersion"].value,
        "deviance": fit.supporting["deviance"].value,
    }


MEASURES = {
    "ql_trend": trend_quantities,
    "ql_serial": serial_quantities,
    "gradual_effects": gradual_quantities,
}


@cache
def quantities(measure, name, query, text):
    settings = settings_in(text)
    table = dataset(name, query)
    labels = table[settings["phase"]].astype(str)
    if "baseline" in settings:
        kept = labels.isin([settings["baseline"], settings["treatment"]])
        table, labels = table[kept], labels[kept]
    time = table[settings["time"]].to_numpy() if "time" in settings else np.arange(len(table))
    outcomes = table.eval(settings["outcome"]).to_numpy(float)[:, None]
    treated = (labels == settings["treatment"]).to_numpy()
    family = Family(settings["link"], settings["variance"])
    return MEASURES[measure]((time, treated, outcomes, family), settings)


@needs_shared
@pytest.mark.parametrize(
    "row",
    [row for row in reference("case_level") if row["measure"] in MEASURES],
    ids=lambda row: f"{row['measure']}-{row['case']}-{row['quantity']}",
)
def test_reference_row(row):
    found = quantities(row["measure"], row["dataset"], row["filter"], row["settings"])
    expected = np.nan if row["value"] == "NA" else float(row["value"])
    tolerance = float(row["tolerance"])
    assert found[row["quantity"]][0] == pytest.approx(expected, abs=tolerance, nan_ok=True)
