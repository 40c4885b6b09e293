"""Quasi-likelihood models of one series: trends, serial dependence and gradual effects."""

from sclang.estimators.trends.family import Family
from sclang.estimators.trends.gradual import fit_gradual
from sclang.estimators.trends.independent import fit_trend
from sclang.estimators.trends.mean_model import PIECEWISE, STABLE, MeanModel
from sclang.estimators.trends.result import SeriesFit
from sclang.estimators.trends.serial import fit_serial

__all__ = [
    "PIECEWISE",
    "STABLE",
    "Family",
    "MeanModel",
    "SeriesFit",
    "fit_gradual",
    "fit_serial",
    "fit_trend",
]
