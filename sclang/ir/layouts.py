"""How data that are not one long table become one."""

from collections.abc import Iterable
from typing import Literal

from sclang.diagnostics import NOWHERE, Span
from sclang.ir.values import Binding, Column, Items, Many, Node

# Columns that no file has: the sheet that a row is on, and the column that a stacked cell is from.
SHEET, HEADING = "sheet", "heading"
# The roles that together tell one series from another, outermost first.
SERIES_ROLES = ("study", "measure", "cluster", "case", "series")


class Stack(Node):
    """Columns laid end to end as one, called `name`. A range gives only its first and last."""

    role: str
    name: str = ""
    columns: Many[Column]
    is_range: bool = False
    span: Span = NOWHERE


class Start(Node):
    """When a phase begins, in the series whose roles have the labels in `of`."""

    phase: Literal["baseline", "treatment", "ignore"]
    of: Many[Binding] = ()
    times: Items
    span: Span = NOWHERE


class Layout(Node):
    """The first of `stacks` gives the headings. `typed` binds each column to its cells."""

    sheets: Many[str] = ()
    stacks: Many[Stack] = ()
    typed: Many[Binding] = ()
    starts: Many[Start] = ()

    def given(self, roles: Iterable[Binding]) -> list[Binding]:
        """The roles whose columns the layout does not make."""
        made = {own.role for own in self.stacks} | {own.name for own in self.typed}
        made |= {"phase"} if self.starts else set()
        return [role for role in roles if role.name not in made]
