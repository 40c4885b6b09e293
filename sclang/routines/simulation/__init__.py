"""Power and other properties of an analysis, from running it on simulated data."""

from sclang.routines.simulation.blueprints import blueprint
from sclang.routines.simulation.power import simulate

__all__ = ["blueprint", "simulate"]
