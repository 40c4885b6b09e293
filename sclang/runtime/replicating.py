"""Runs an analysis on chunks of simulated data, here or on an executor.

A chunk's seed depends only on its number, and tallies are merged in that order. So the result
is the same whatever does the work.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sclang.diagnostics import SpecError, simulation
from sclang.estimators import monte_carlo
from sclang.estimators.arrays import Floats
from sclang.lowering.plan import Rehearsal
from sclang.routines.findings import Answer, Findings, gather
from sclang.routines.simulation.blueprints import World
from sclang.routines.simulation.power import Replicated
from sclang.runtime.machine import Machine
from sclang.tables.units import Unit

TASKS_IN_FLIGHT = 256
# A world that draws few replicates at once gets several chunks to a task.
REPLICATES_IN_A_TASK = 250

Chunk = tuple[int, int]  # its number and size


class _Job(NamedTuple):
    rehearsal: Rehearsal
    worlds: Mapping[str, World]
    null: float | None
    seed: int


def replicate(
    executor: Executor | None,
    progress: Callable[[float], None],
    rehearsal: Rehearsal,
    worlds: Mapping[str, World],
    null: float | None,
    replicates: int,
    seed: int,
) -> Replicated:
    count = -(-replicates // min(world.batch for world in worlds.values()))
    chunks = (
        (at, replicates * (at + 1) // count - replicates * at // count) for at in range(count)
    )
    in_a_task = max(1, REPLICATES_IN_A_TASK * count // replicates)
    tasks = iter(lambda: tuple(islice(chunks, in_a_task)), ())
    work = partial(_run_task, _Job(rehearsal, worlds, null, seed))

    def reported() -> Iterator[Replicated]:
        for done, found in enumerate(_in_order(executor, work, tasks), start=1):
            progress(min(1, done * in_a_task / count))
            yield found

    return _merged(reported())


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
    return _merged(found for chunk in chunks for found in _run_chunk(job, *chunk))


def _run_chunk(job: _Job, number: int, size: int) -> Iterator[Replicated]:
    rng = np.random.default_rng(np.random.SeedSequence(job.seed, spawn_key=(number,)))
    drawn = {name: world.draw(rng, size) for name, world in job.worlds.items()}
    intrinsics: dict[str, Callable[..., Any]] = {
        "source": lambda _: None,
        "data.read": lambda _, study: drawn[study.name].data,
        "drawn": drawn.__getitem__,
    }
    steps, answer, truth = job.rehearsal
    machine = Machine(steps, intrinsics)
    truths = _by_unit([] if truth is None else gather(machine.value(truth)))
    for findings in gather(machine.value(answer)):
        reasons = findings.estimate.failures.items()
        each = size if findings.refusal else 1
        failures = Counter({reason: each * int(np.count_nonzero(own)) for reason, own in reasons})
        true = np.array(
            [np.broadcast_to(truths.get(unit, np.nan), size) for unit in findings.units]
        )
        yield _tallied(findings, true, job.null, failures)


def _tallied(
    findings: Findings, truth: Floats, null: float | None, failures: Counter[str]
) -> Replicated:
    if findings.refusal:
        return Replicated([], monte_carlo.EMPTY, failures, (), findings.refusal.diagnostics)
    tally = monte_carlo.tally(findings.estimate, truth, null, findings.boundary)
    return Replicated(list(findings.units), tally, failures, findings.assumptions, ())


def _by_unit(truth: Answer) -> dict[Unit, Floats]:
    return {
        unit: values
        for findings in truth
        if findings.estimate.value is not None
        for unit, values in zip(findings.units, findings.estimate.value, strict=True)
    }


def _merged(parts: Iterable[Replicated]) -> Replicated:
    places: dict[Unit, int] = {}
    tally = monte_carlo.EMPTY
    failures: Counter[str] = Counter()
    assumptions: dict[str, None] = {}
    refusal: Any = ()
    for part in parts:
        own = np.array([places.setdefault(unit, len(places)) for unit in part.units], np.intp)
        tally = tally.merged(part.tally, own, len(places))
        failures += part.failures
        assumptions |= dict.fromkeys(part.assumptions)
        refusal = refusal or part.refusal
    return Replicated(list(places), tally, failures, tuple(assumptions), refusal)
