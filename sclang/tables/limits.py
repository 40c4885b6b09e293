"""How large a data file may be."""

from sclang.diagnostics import SpecError, data

MOST_BYTES = 200_000_000
MOST_UNPACKED = 1_000_000_000
MOST_ROWS = 5_000_000
MOST_CELLS = 30_000_000


def require_size(name: str, rows: int, cells: int) -> None:
    """Empty cells count, if they lie above or to the left of one that is filled."""
    if rows > MOST_ROWS:
        raise SpecError(data.too_large(name, "rows", f"{MOST_ROWS:,}"))
    if cells > MOST_CELLS:
        raise SpecError(data.too_large(name, "cells", f"{MOST_CELLS:,}"))


def require_unpacked(name: str, size: int, most: int = MOST_UNPACKED) -> None:
    if size > most:
        raise SpecError(data.too_large(name, "data, once unpacked,", f"{most // 10**6:,} MB"))
