"""What a report says beyond the rows. All of it is plain data, and is saved with the results."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sclang.figures.exhibits import Exhibit
from sclang.prose.description import Description
from sclang.report.provenance import Provenance


@dataclass(frozen=True)
class Record:
    """`descriptions` are by the name of the result."""

    provenance: Provenance | None = None
    descriptions: Mapping[str, Description] = field(default_factory=dict)
    exhibits: tuple[Exhibit, ...] = ()
