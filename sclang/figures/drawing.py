"""An exhibit as the bytes of a file."""

from typing import Literal

from sclang.figures.exhibits import Exhibit


def draw(exhibit: Exhibit, format: Literal["svg", "png", "pdf"]) -> bytes:
    raise NotImplementedError(exhibit, format)
