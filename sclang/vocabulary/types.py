"""The types that the standard library gives to arguments."""

from collections.abc import Callable
from typing import NamedTuple

from sclang.syntax import tree


class Numeric(NamedTuple):
    description: str
    admits: Callable[[float], bool] = lambda _: True
    is_duration: bool = False
    takes_percent: bool = False


NUMERIC = {
    "number": Numeric("a number", takes_percent=True),
    "occasion": Numeric("a time on the scale of the `time` column"),
    "score": Numeric("a plain number on the outcome's own scale"),
    "positive": Numeric("a number above 0", lambda x: x > 0),
    "variance": Numeric("a variance of 0 or more", lambda x: x >= 0),
    "cost": Numeric("a cost of 0 or more", lambda x: x >= 0),
    "correlation": Numeric("a correlation between -1 and 1", lambda x: -1 < x < 1),
    "probability": Numeric(
        "above 0% and below 100%, such as 80%", lambda x: 0 < x < 1, takes_percent=True
    ),
    "count": Numeric("a whole number from 1 up", lambda x: x >= 1 and x.is_integer()),
    "draws": Numeric(
        "a whole number from 1 to 100,000,000", lambda x: 1 <= x <= 1e8 and x.is_integer()
    ),
    "whole": Numeric("a whole number from 0 up", lambda x: x >= 0 and x.is_integer()),
    "share": Numeric("a share from 0% to 100%", lambda x: 0 <= x <= 1, takes_percent=True),
    "reliability": Numeric("above 0 and at most 1", lambda x: 0 < x <= 1, takes_percent=True),
    "rate": Numeric("a rate from 0 to below 1", lambda x: 0 <= x < 1, takes_percent=True),
    "confidence": Numeric(
        "a level from 50% to below 100%, such as 95%", lambda x: 0.5 <= x < 1, takes_percent=True
    ),
    "duration": Numeric("a duration above 0 s", lambda x: x > 0, is_duration=True),
    "pause": Numeric("a duration of 0 s or more", lambda x: x >= 0, is_duration=True),
}


class Type(NamedTuple):
    """`name` is numeric, `one_of`, `flag`, `model`, `result`, `label`, `column` or a kind of word.

    Reliability studies add `facet`, `priced_terms` and `count_to_choose`. The library writes the
    other fields as wrappers: `optional(list(count))`. `or_result` lets a result stand for a number.
    """

    name: str
    choices: tuple[str, ...] = ()
    optional: bool = False
    list: bool = False
    per_series: bool = False
    solvable: bool = False
    or_result: bool = False


def read_type(written: tree.Expression) -> Type:
    if isinstance(written, tree.Name):
        return Type(written.text)
    assert isinstance(written, tree.Call)
    inner = [read_type(argument.value) for argument in written.arguments]
    if written.name.text == "one_of":
        return Type("one_of", tuple(choice.name for choice in inner))
    return inner[0]._replace(**{written.name.text: True})  # type: ignore[arg-type]
