"""The conditions that an estimand's `requires` can name.

Each is a function in one of the modules here, and yields the mistakes that it finds.
"""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from sclang import ir
from sclang.diagnostics import Diagnostic, Span

_MODULES = ("studies", "models", "pooling", "simulation", "reliability", "trials")


class Asker(NamedTuple):
    """The call that has the requirement."""

    estimand: str
    study: ir.Study
    span: Span


@cache
def requirement(name: str) -> Callable[..., Iterator[Diagnostic]]:
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
