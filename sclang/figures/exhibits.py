"""What a figure shows, as plain data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Exhibit:
    """`name` is unique, and safe as a file name. A study's own graph belongs to no `result`."""

    name: str
    study: str
    result: str | None
    caption: str
