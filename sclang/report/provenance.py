"""What it would take to get the same results again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sclang import ir

if TYPE_CHECKING:
    from sclang.runtime.sources import Sources


@dataclass(frozen=True)
class Provenance:
    version: str


def provenance_of(program: ir.Program, texts: Mapping[str, str], sources: "Sources") -> Provenance:
    return Provenance("")
