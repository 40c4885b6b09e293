"""Errors and warnings as data. The other modules here hold the wording of each mistake."""

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, Log, Place, Span, SpecError

__all__ = ["NOWHERE", "Diagnostic", "Log", "Place", "Span", "SpecError"]
