"""Runs an analysis on chunks of simulated data, here or on an executor.

A chunk's seed depends only on its number, and tallies are merged in that order. So the result
is the same whatever does the work.
"""

import pickle
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import Diagnostic, SpecError, hosting, simulation
from sclang.estimators import monte_carlo
from sclang.estimators.arrays import Floats
from sclang.lowering.plan import Rehearsal
from sclang.routines.findings import Findings, gather
from sclang.routines.simulation.blueprints import World
from sclang.routines.simulation.power import Replicated
from sclang.runtime.machine import Machine, usual_errors
from sclang.tables.units import Unit
from sclang.vocabulary.hosted import HostedCall

TASKS_IN_FLIGHT = 256
# Chunks that are small for the sake of their missing sessions go several to a task.
REPLICATES_IN_A_TASK = 250

# A short run is still divided, so that several workers can share it.
FEWEST_CHUNKS, SMALL_CHUNK = 8, 500
# The replicates of a chunk lose the same sessions, so many small chunks are needed.
FEWEST_PATTERNS, MOST_WITH_ONE_PATTERN = 100, 100
KEPT_BYTES = 30_000_000
AVERAGES, MOST_TO_AVERAGE = ("truths.average", "hosted.true_of_cases"), 20_000

type Chunk = tuple[int, int]  # its number and size
type Truths = dict[Unit, Floats]


class _Job(NamedTuple):
    """`averages` are true values of the population, where one chunk is too small to give them."""

    rehearsal: Rehearsal
    worlds: Mapping[str, World]
    null: float | None
    seed: int
    averages: Truths


def replicate(
    executor: Executor | None,
    progress: Callable[[float], None],
    rehearsal: Rehearsal,
    worlds: Mapping[str, World],
    null: float | None,
    replicates: int,
    seed: int,
    loses_sessions: bool,
) -> Replicated:
    size = max(SMALL_CHUNK, replicates // FEWEST_CHUNKS)
    if loses_sessions:
        size = min(MOST_WITH_ONE_PATTERN, max(2, replicates // FEWEST_PATTERNS))
    size = min(size, *(world.batch for world in worlds.values()))
    count = -(-replicates // size)
    if isinstance(executor, ProcessPoolExecutor):
        _require_portable(rehearsal)
    job = _Job(rehearsal, worlds, null, seed, {})
    if size < SMALL_CHUNK and count > 1:
        leading = islice(_chunks(replicates, count), MOST_TO_AVERAGE // size)
        job = job._replace(averages=_averages(job, leading))
    chunks = _chunks(replicates, count)
    in_a_task = max(1, REPLICATES_IN_A_TASK // size) if loses_sessions else 1
    tasks = iter(lambda: tuple(islice(chunks, in_a_task)), ())

    def reported() -> Iterator[Replicated]:
        for done, found in enumerate(_in_order(executor, partial(_run_task, job), tasks), start=1):
            progress(min(1, done * in_a_task / count))
            yield found

    found = _merged(reported())
    return found._replace(tally=replace(found.tally, alike=loses_sessions))


def _require_portable(rehearsal: Rehearsal) -> None:
    for call in ir.walk(rehearsal.steps):
        if isinstance(call, HostedCall):
            try:
                pickle.dumps(call.hosted.estimand)
            except Exception as problem:  # Each kind of object fails in its own way.
                raise SpecError(hosting.not_portable(call.span, call.name, str(problem))) from None


def _chunks(replicates: int, count: int) -> Iterator[Chunk]:
    return ((at, replicates * (at + 1) // count - replicates * at // count) for at in range(count))


def _averages(job: _Job, chunks: Iterable[Chunk]) -> Truths:
    """A pooled effect's true value is a mean over cases that are drawn afresh in each replicate."""
    steps, truth = job.rehearsal.steps, job.rehearsal.truth
    if truth is None or steps[truth].routine not in AVERAGES:
        return {}
    found: dict[Unit, list[float]] = {}
    for chunk in chunks:
        for unit, values in _truths(job, _machine(job, *chunk)).items():
            found.setdefault(unit, []).extend(values[np.isfinite(values)].tolist())
        if not any(found.values()):
            break
    return {unit: np.mean(values, keepdims=True) for unit, values in found.items() if values}


def _in_order(
    executor: Executor | None, work: Callable[[Any], Replicated], tasks: Iterator[Any]
) -> Iterator[Replicated]:
    """Unlike `Executor.map`, this holds a bounded number of tasks, and suits a Dask client too."""
    if executor is None:
        yield from map(work, tasks)
        return
    pending: deque[Any] = deque()
    try:
        pending.extend(executor.submit(work, task) for task in islice(tasks, TASKS_IN_FLIGHT))
        while pending:
            yield pending[0].result()
            pending.popleft()
            pending.extend(executor.submit(work, task) for task in islice(tasks, 1))
    except BrokenExecutor as problem:
        raise SpecError(simulation.lost_workers(str(problem))) from None
    finally:
        for future in pending:
            future.cancel()


def _run_task(job: _Job, chunks: tuple[Chunk, ...]) -> Replicated:
    # Having freed one large block, glibc keeps its heap, and need not page it in at every step.
    np.empty(KEPT_BYTES, np.uint8)
    with usual_errors():
        return _merged(*_run_chunk(job, *chunk) for chunk in chunks)


def _run_chunk(job: _Job, number: int, size: int) -> Iterator[Replicated]:
    machine = _machine(job, number, size)
    truths = job.averages or _truths(job, machine)
    for findings in gather(machine.value(job.rehearsal.answer)):
        yield _tallied(findings, truths, job.null, size)


def _machine(job: _Job, number: int, size: int) -> Machine:
    rng = np.random.default_rng(np.random.SeedSequence(job.seed, spawn_key=(number,)))
    drawn = {name: world.draw(rng, size) for name, world in job.worlds.items()}
    intrinsics: dict[str, Callable[..., Any]] = {
        "source": lambda _: None,
        "data.read": lambda _, study: drawn[study.name].data,
        "drawn": drawn.__getitem__,
    }
    return Machine(job.rehearsal.steps, intrinsics)


def _truths(job: _Job, machine: Machine) -> Truths:
    step = job.rehearsal.truth
    return {
        unit: values
        for findings in ([] if step is None else gather(machine.value(step)))
        if findings.estimate.value is not None
        for unit, values in zip(findings.units, findings.estimate.value, strict=True)
    }


def _tallied(findings: Findings, truths: Truths, null: float | None, size: int) -> Replicated:
    units = list(findings.units)
    failures: Counter[tuple[Unit, str]] = Counter()
    for reason, members in findings.estimate.failures.items():
        counts = np.broadcast_to(members, (len(units), size)).sum(axis=1)
        failures.update({(units[at], reason): int(counts[at]) for at in np.flatnonzero(counts)})
    if findings.refusal:
        return Replicated(
            [], monte_carlo.EMPTY, failures, (), {units[0]: findings.refusal.diagnostics}
        )
    truth = np.array([np.broadcast_to(truths.get(unit, np.nan), size) for unit in units])
    tally = monte_carlo.tally(findings.estimate, truth, null, findings.boundary)
    return Replicated(units, tally, failures, findings.assumptions, {})


def _merged(parts: Iterable[Replicated]) -> Replicated:
    places: dict[Unit, int] = {}
    tally = monte_carlo.EMPTY
    failures: Counter[tuple[Unit, str]] = Counter()
    assumptions: dict[str, None] = {}
    refusals: dict[Unit, tuple[Diagnostic, ...]] = {}
    for part in parts:
        own = np.array([places.setdefault(unit, len(places)) for unit in part.units], np.intp)
        tally = tally.merged(part.tally, own, len(places))
        failures.update(part.failures)
        assumptions |= dict.fromkeys(part.assumptions)
        refusals = part.refusals | refusals
    return Replicated(list(places), tally, failures, tuple(assumptions), refusals)
