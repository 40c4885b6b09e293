"""The labels of `recording by` and `improvement by` that `where` leaves no rows for."""

from collections.abc import Collection
from typing import Any

from sclang import ir
from sclang.ir.labels import label_key


def without_excluded(study: ir.Study) -> ir.Study:
    """So that nothing is asked of a procedure or a direction which no series can have."""
    filters = study.data.filters if study.data else ()
    for name in ("recording", "improvement"):
        if isinstance(choice := getattr(study, name), ir.Choice):
            listed = {label_key(label) for label, _ in choice.cases}
            cases = tuple(
                (label, value)
                for label, value in choice.cases
                if False not in (_holds(own, choice.column, label, listed) for own in filters)
            )
            narrowed = choice.model_copy(update={"cases": cases or choice.cases})
            study = study.model_copy(update={name: narrowed})
    return study


def _holds(
    condition: Any, column: ir.Column, label: object, listed: Collection[str]
) -> bool | None:
    """Whether rows with this label meet the condition. None where only the data can tell."""
    operator, operands = condition.operator, condition.operands
    if operator in ("not", "and", "or"):
        parts = [_holds(part, column, label, listed) for part in operands]
        if operator == "not":
            return None if parts[0] is None else not parts[0]
        decisive = operator == "or"
        return decisive if decisive in parts else None if None in parts else not decisive
    if operator not in ("==", "!=", "in", "not in"):
        return None
    left, right = operands if isinstance(operands[0], ir.Column) else operands[::-1]
    named = set(map(label_key, right.items if isinstance(right, ir.Items) else (right,)))
    # An unlisted label may be another name for a listed one, as a code is in an SPSS file.
    if left != column or not named.issubset(listed):
        return None
    return (label_key(label) in named) == (operator in ("==", "in"))
