"""One job at three sizes: a spec and simulated data for sclang, and the same work in R."""

from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import sclang

# Of every data set here. Change it after tuning on these inputs.
SEED = 1618

Columns = dict[str, Any]
Tables = dict[str, Columns | Path]
Work = Callable[[], object]


def running(spec: Path, tables: Tables) -> Work:
    return partial(sclang.load(spec).run, tables)


class Job(NamedTuple):
    """`name` ends in what the size counts. `data` are for the spec's block `s`.

    `api` prepares the call that is timed, and `command` does the same at the command line.
    A job with a `request` sends that to the language server instead. With `convert`, both sides
    read what it makes of the data's CSV file.

    `peer` is R code, which has the data as `d` or their path as `file`. It is skipped above
    `peer_limit`, and its time is multiplied by `peer_runs` of the size. `peer_data` replaces `data`
    at every size; if it has a column `replicate`, the time is the mean over those data sets.
    """

    name: str
    usual: int
    spec: str | Callable[[int], str]
    data: Callable[[int], Columns] | None = None
    peer: str | None = None
    peer_limit: float = inf
    peer_runs: Callable[[int], float] = lambda _: 1
    peer_data: Callable[[], Columns] | None = None
    convert: Callable[[Path], Path] | None = None
    api: Callable[[Path, Tables], Work] = running
    command: str | None = "run"
    request: str | None = None
    scales: tuple[float, ...] = (1, 10, 100)

    @property
    def sizes(self) -> list[int]:
        return [round(self.usual * scale) for scale in self.scales]


class Cost(NamedTuple):
    """Of one job at one size, in seconds and peak megabytes."""

    api: float
    command: float | None = None
    megabytes: float | None = None
    peer: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.peer and self.peer / self.api
