"""Runs a spec on many data sets whose true values are known, and counts its mistakes."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import isclose, sqrt
from typing import NamedTuple

import numpy as np

import sclang
from sclang.rows import Row

ALPHA = 0.05
# Every note that calls an interval too narrow or an estimate biased.
DOUBT = re.compile(
    "too narrow|too small|understate|unreliable|are rough|biased|bias the|less certain"
)


class Share(NamedTuple):
    value: float
    error: float


class Line(NamedTuple):
    """`missing` and `noted` are shares of the data sets that have an effect."""

    call: str
    part: str
    coverage: Share | None
    size: Share | None
    missing: float
    noted: float | None


class Target(NamedTuple):
    """A result, with its value when there is an effect (`truth`) and when there is none (`null`).

    None leaves out the coverage, or the size. `quantity` and `term` choose among its rows.
    """

    call: str
    truth: float | None
    null: float | None = 0
    given: str = ""
    quantity: str | None = None
    term: str | None = None

    @property
    def claims(self) -> str:
        return f" given {self.given}" * bool(self.given)

    @property
    def part(self) -> str:
        return (self.quantity or self.term or "").replace("_", " ")


@dataclass(frozen=True)
class Drawn:
    """Data from a generator that shares no code with sclang.

    `draw(rng, effect)` gives one data set, with `effect` 1 or 0. The data sets are stacked and told
    apart by the role `stacked_by`, or without one are run in turn. Where an effect only shifts the
    estimate and its interval, coverage does not depend on it, and `shifts` draws only nulls.
    """

    data: str
    statements: str
    roles: str
    draw: Callable[[np.random.Generator, int], dict[str, np.ndarray]]
    targets: Sequence[Target]
    replicates: int = 1000
    stacked_by: str | None = "study"
    shifts: bool = False
    block: str = "study"

    def measure(self) -> Iterator[Line]:
        covers = any(target.truth is not None for target in self.targets)
        tests = any(target.null is not None for target in self.targets)
        nulls = self._run(0) if tests else None
        effects = self._run(1) if covers and not self.shifts else nulls
        for target in self.targets:
            rows = _chosen(effects, self._name(target), target)
            spans = [row for row in rows if None not in (row.ci_lower, row.ci_upper)]
            coverage = size = None
            if target.truth is not None:
                coverage = _share([_holds(row, target.truth) for row in spans])
            else:
                spans = [row for row in rows if row.p_value is not None]
            if target.null is not None:
                tested = _chosen(nulls, self._name(target), target)
                size = _share([_rejects(row, target.null) for row in tested], self.replicates)
            noted = np.mean([any(map(DOUBT.search, row.notes)) for row in spans])
            yield Line(
                target.call, target.part, coverage, size, 1 - len(spans) / self.replicates, noted
            )

    def _name(self, target: Target) -> str:
        return f"r{[own.call for own in self.targets].index(target.call)}"

    def _run(self, effect: int) -> list[Row]:
        requests = {
            self._name(own): f"estimate {self._name(own)} = {own.call}{own.claims}"
            for own in self.targets
        }
        roles = self.roles + f"; {self.stacked_by} = replicate" * bool(self.stacked_by)
        lines = [self.statements, f"data {{ {roles} }}", *requests.values()]
        program = sclang.compile(f"{self.block} s {{\n" + "\n".join(lines) + "\n}")
        rng = np.random.default_rng([zlib.crc32(self.data.encode()), effect])
        tables = [self.draw(rng, effect) for _ in range(self.replicates)]
        if self.stacked_by:
            whole = {name: np.concatenate([own[name] for own in tables]) for name in tables[0]}
            sizes = [len(next(iter(own.values()))) for own in tables]
            tables = [whole | {"replicate": np.arange(self.replicates).repeat(sizes)}]
        return [row for table in tables for row in program.run({"s": table}).rows]


@dataclass(frozen=True)
class Simulated:
    """Data from `simulate`, which is far faster for REML and for streams, but keeps no notes.

    Its true value must be the target's, which is worked out by hand. `statements` has the
    population's effects as multiples of `{effect}`. There are `copies` of the study, to pool.
    """

    data: str
    statements: str
    targets: Sequence[Target]
    replicates: int = 4000
    copies: int = 1

    def measure(self) -> Iterator[Line]:
        for target in self.targets:
            found = self._run(target, 1)
            true = found["true_value"].estimate
            if not isclose(true, target.truth, abs_tol=1e-6):
                raise ValueError(f"{self.data}: {target.call} is {target.truth}, not {true}")
            size = None if target.null is None else self._run(target, 0)["power"]
            lost = (found[name] for name in ("no_interval_share", "failed_share") if name in found)
            yield Line(
                target.call,
                "",
                Share(found["coverage"].estimate, found["coverage"].se),
                size and Share(size.estimate, size.se),
                sum(row.estimate for row in lost),
                None,
            )

    def _run(self, target: Target, effect: int) -> dict[str, Row]:
        statements = self.statements.replace("{effect}", str(effect))
        request = f"replicates = {self.replicates}, seed = {zlib.crc32(self.data.encode()) % 1000})"
        if self.copies == 1:
            spec = f"study s {{\n{statements}\npower p = simulate({target.call}, {request}"
            spec += f"{target.claims}\n}}"
        else:
            each, options = re.fullmatch(r"pool\((.*?\))(.*)\)", target.call).groups()
            names = [f"s{at}" for at in range(self.copies)]
            spec = "".join(
                f"study {name} {{\n{statements}\nestimate e = {each}{target.claims}\n}}\n"
                for name in names
            )
            listed = ", ".join(f"{name}.e" for name in names)
            spec += f"synthesis s {{ power p = simulate(pool([{listed}]{options}), {request} }}"
        return {row.quantity: row for row in sclang.compile(spec).run()["s.p"].rows}


def _chosen(rows: list[Row], name: str, target: Target) -> list[Row]:
    return [
        row
        for row in rows
        if row.result == f"s.{name}"
        and (row.quantity == target.quantity if target.quantity else row.primary)
        and target.term in (None, row.term)
    ]


def _holds(row: Row, value: float) -> bool:
    return row.ci_lower <= value <= row.ci_upper


def _rejects(row: Row, null: float) -> bool:
    if row.p_value is not None:
        return row.p_value <= ALPHA
    return None not in (row.ci_lower, row.ci_upper) and not _holds(row, null)


def _share(events: list[bool], count: int | None = None) -> Share:
    count = count or len(events)
    value = sum(events) / count
    return Share(value, sqrt(value * (1 - value) / count))
