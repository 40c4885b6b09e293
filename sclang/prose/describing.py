"""Describes every result of a run."""

from collections.abc import Sequence

from sclang import ir
from sclang.lowering.plan import Plan
from sclang.prose.description import Description
from sclang.rows import Row


def describe(program: ir.Program, plan: Plan, rows: Sequence[Row]) -> dict[str, Description]:
    return {}
