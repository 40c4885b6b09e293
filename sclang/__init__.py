"""A language and compiler for study specs. docs/embedding.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sclang.accounts import Account
    from sclang.api import Program, check, compile, from_json, load, load_results
    from sclang.diagnostics import Diagnostic, SpecError
    from sclang.hosting import Estimand, Estimate, Groups, Refused, Series, Truth
    from sclang.results import Result, Results
    from sclang.rows import Row

__all__ = [
    "Account",
    "Diagnostic",
    "Estimand",
    "Estimate",
    "Groups",
    "Program",
    "Refused",
    "Result",
    "Results",
    "Row",
    "Series",
    "SpecError",
    "Truth",
    "check",
    "compile",
    "from_json",
    "load",
    "load_results",
]

# From the lightest to the heaviest. Each is imported when a name in it is first wanted.
_MODULES = ("diagnostics", "rows", "accounts", "hosting", "results", "api")

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'sclang' has no attribute '{name}'")
        modules = (import_module(f"sclang.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__():
        return __all__
