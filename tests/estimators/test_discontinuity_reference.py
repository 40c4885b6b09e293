"""Every discontinuity row of causal.csv."""

from functools import cache

import numpy as np
import pytest

from sclang.estimators.groups.discontinuity import Cutoff, global_polynomial, local_linear
from tests.shared import SHARED, needs_shared, reference, settings_in

pytestmark = needs_shared
ROWS = [row for row in reference("causal") if row["analysis"].startswith("rd_")]


@cache
def table(name):
    rows = np.genfromtxt(SHARED / "data" / "group" / f"{name}.csv", delimiter=",", names=True)
    return {column: rows[column] for column in rows.dtype.names}


@cache
def figures(dataset, analysis, settings):
    given = settings_in(settings)
    study = table(dataset), given["outcome"], Cutoff(given["running"], float(given["cutoff"]))
    received = given.get("treatment")
    if analysis.endswith("global"):
        shape = {
            "order": int(given["order"]),
            "separate_curves": given["separate_curves"] == "true",
        }
        fit, robust = (
            global_polynomial(*study, received=received, se=se, **shape)
            for se in ("classical", "hc1")
        )
        return {
            "estimate": fit.effect.value,
            "se": fit.effect.se,
            "df": fit.effect.df,
            "p": fit.effect.p_value,
            "ci_low": fit.effect.ci_lower,
            "ci_high": fit.effect.ci_upper,
            "se_hc1": robust.effect.se,
            **{quantity: estimate.value for (quantity, _), estimate in fit.supporting.items()},
        }
    bandwidth = float(given["h"]) if "h" in given else None
    fit = local_linear(
        *study, received=received, bandwidth=bandwidth, kernel=given["kernel"], se=given["vce"]
    )
    return {
        "estimate": fit.effect.value,
        "se": fit.effect.se,
        "estimate_bias_corrected": fit.supporting["bias_corrected", None].value,
        "se_robust": fit.supporting["bias_corrected", None].se,
        "robust_ci_low": fit.effect.ci_lower,
        "robust_ci_high": fit.effect.ci_upper,
        "n_left": fit.supporting["rows", "below"].value,
        "n_right": fit.supporting["rows", "above"].value,
        "h": fit.supporting["bandwidth", None].value,
        "b": fit.supporting["bias_bandwidth", None].value,
    }


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['analysis']}-{row['quantity']}")
def test_reference(row):
    found = figures(row["dataset"], row["analysis"], row["settings"])[row["quantity"]]
    assert found[0] == pytest.approx(float(row["value"]), abs=float(row["tolerance"]), rel=0)


def test_defaults_give_the_published_senate_estimate():
    fit = local_linear(table("senate"), "vote", Cutoff("margin", 0))
    assert fit.effect.value[0] == pytest.approx(7.414131, abs=1e-5)
    assert not fit.effect.cautions
