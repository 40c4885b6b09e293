"""One job: a spec and simulated data for sclang, and the same work in R."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Columns = dict[str, Any]


class Job(NamedTuple):
    """The spec's one block is called `s`. `peer` is R code that works on the data frame `d`.

    The peer's time is multiplied by `peer_runs`. `peer_data` replaces `data` for it; if that has
    a column `replicate`, its time is the mean over those data sets. A `whole_command` is judged
    by the command line, start-up included, and any other job by a warm run of the API. With
    `convert`, both sides read what it makes of the CSV file, whose path the peer has as `file`.
    """

    name: str
    spec: str
    data: Callable[[], Columns] | None = None
    peer: str | None = None
    target: float = 2
    peer_runs: float = 1
    peer_data: Callable[[], Columns] | None = None
    whole_command: bool = False
    convert: Callable[[Path], Path] | None = None
