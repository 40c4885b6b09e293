"""The IR as lists and dicts, without spans, which would carry the paths of one machine."""

from typing import Any

from sclang.ir.values import Binding, Node


def plain(value: object) -> Any:
    """What is absent or empty is left out where it may be. Defaults of arguments are kept."""
    if isinstance(value, tuple):
        absent = (isinstance(part, Binding) and part.value is None for part in value)
        return [plain(part) for part, skipped in zip(value, absent, strict=True) if not skipped]
    if not isinstance(value, Node):
        return value
    return {
        name: plain(own)
        for name, field in type(value).model_fields.items()
        if name != "span" and not field.exclude
        for own in [getattr(value, name)]
        if field.is_required() or not (own is None or own == ())
    }
