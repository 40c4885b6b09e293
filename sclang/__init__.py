"""A language and compiler for study specs. docs/embedding.md describes this API."""

lazy from sclang.accounts import Account
lazy from sclang.api import Program, check, compile, from_json, load, load_results
lazy from sclang.diagnostics import Diagnostic, SpecError
lazy from sclang.hosting import Estimand, Estimate, Groups, Refused, Series, Truth
lazy from sclang.results import Result, Results
lazy from sclang.rows import Row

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
