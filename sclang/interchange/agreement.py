"""Whether a checked program says all that the JSON behind it did.

The checker fills in and reorders. Were it to drop or change anything, the JSON's author would get
a result that they did not ask for.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sclang import ir

type Steps = tuple[str | int, ...]

# Written out exactly as stated, so that any change is only the checker's tidying.
_TIDIED = {(ir.Constant, "name"), (ir.Data, "file"), (ir.Claim, "relation")}
_ORDERED = ("operands", "items", "parts")


class Difference(NamedTuple):
    """`checked` is None where nothing answers to what was stated."""

    steps: Steps
    checked: object


def difference(stated: Any, checked: Any, steps: Steps = ()) -> Difference | None:
    return next(_differences(stated, checked, steps), None)


def _differences(stated: Any, checked: Any, steps: Steps) -> Iterator[Difference]:
    if stated is None or _is_short_for(stated, checked):
        return
    if isinstance(checked, ir.Items) and not isinstance(stated, ir.Items):
        yield from _differences(stated, checked.items[0] if checked.items else None, steps)
    elif isinstance(stated, ir.Node) and isinstance(checked, type(stated)):
        for name, own in vars(stated).items():
            tidied = name == "span" or (type(stated), name) in _TIDIED
            if name in stated.model_fields_set and not tidied:
                yield from _differences(own, getattr(checked, name), (*steps, name))
    elif isinstance(stated, tuple) and isinstance(checked, tuple):
        yield from _lacking(stated, checked, steps)
    elif type(stated) is not type(checked) or stated != checked:
        yield Difference(steps, checked)


def _is_short_for(stated: object, checked: object) -> bool:
    """A word of the library may be given by its name, and arithmetic may have been worked out."""
    if isinstance(stated, str):
        return isinstance(checked, ir.Model | ir.Call) and checked.name == stated
    return isinstance(stated, ir.Operation) and isinstance(checked, float)


def _lacking(
    stated: tuple[Any, ...], checked: tuple[Any, ...], steps: Steps
) -> Iterator[Difference]:
    is_pair = isinstance(steps[-1], int) and isinstance(steps[-2], str)  # A label and its value.
    if is_pair or steps[-1] in _ORDERED:
        if len(stated) != len(checked):
            yield Difference(steps, checked)
        for at, pair in enumerate(zip(stated, checked, strict=False)):
            yield from _differences(*pair, (*steps, at))
        return
    last = 0
    for at, part in enumerate(stated):
        found: Difference | None = Difference((*steps, at), None)
        for offset in range(len(checked)):  # Most lists keep their order.
            other = checked[place := (last + offset) % len(checked)]
            if _may_be(part, other):
                found = difference(part, other, (*steps, at))
                if found is None:
                    last = place
                    break
        if found:
            yield found


def _may_be(stated: object, checked: object) -> bool:
    """Entries go by their names, where both have one."""
    names = {getattr(own, "name", None) or None for own in (stated, checked)}
    return isinstance(stated, ir.Constant) or None in names or len(names) == 1
