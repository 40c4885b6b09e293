"""A language and compiler for study specs."""

from sclang.accounts import Account
from sclang.api import Program, check, compile, load
from sclang.diagnostics import Diagnostic, SpecError
from sclang.results import Result, Results
from sclang.rows import Row

__all__ = [
    "Account",
    "Diagnostic",
    "Program",
    "Result",
    "Results",
    "Row",
    "SpecError",
    "check",
    "compile",
    "load",
]
