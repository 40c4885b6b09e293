"""One row of results."""

from collections.abc import Mapping
from typing import NamedTuple

LABELS = ("study", "measure", "cluster", "case", "series", "term")
NUMBERS = ("estimate", "se", "df", "ci_lower", "ci_upper", "p_value", "bound_lower", "bound_upper")


class Row(NamedTuple):
    """A number is None where it is undefined, and infinite where nothing bounds it.

    Headline rows are `primary`. `at` is the point of a sweep. A partly identified quantity has
    bounds and no `estimate`, and its interval covers the bounds.
    """

    result: str
    quantity: str
    primary: bool
    study: str | None
    measure: str | None
    cluster: str | None
    case: str | None
    series: str | None
    term: str | None
    at: Mapping[str, float | str | bool]
    estimate: float | None
    se: float | None
    df: float | None
    ci_lower: float | None
    ci_upper: float | None
    p_value: float | None
    bound_lower: float | None
    bound_upper: float | None
    method: str | None
    assumptions: tuple[str, ...]
    notes: tuple[str, ...]
