"""The functions that the rules in `stdlib/` name, as `module.function`.

Each turns a spec's values and bound data into a call of an estimator, and labels what comes back.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

# A rule names a module without its family, so no two of these may hold modules of one name.
FAMILIES = ("case_level", "synthesis", "design_checks", "planning", "hosting")


@cache
def routine_named(name: str) -> Callable[..., Any]:
    module, function = name.split(".")
    packages = (__name__, *(f"{__name__}.{family}" for family in FAMILIES))
    home = next(package for package in packages if find_spec(f"{package}.{module}"))
    return getattr(import_module(f"{home}.{module}"), function)
