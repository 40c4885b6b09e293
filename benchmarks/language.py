"""Long specs: checking, formatting, JSON and the language server."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import sclang
from benchmarks.job import SEED, Job, Tables, Work
from benchmarks.single_case import sessions, study
from sclang.authoring.formatting import format_spec

STUDY = """# Simulated.
study s{number} {{
  design reversal
  data {{ phase = ["A", "B"]; outcome = {scores} }}
  phases {{ baseline = "A"; treatment = "B" }}
  recording event_count(session = {minutes} min, scale = count)
  improvement decrease
  estimate ratio = log_response_ratio()
  estimate overlap = nap()
}}
"""


def studies(count: int) -> str:
    """Ten lines to a study, with its data typed in, and a pool of them all."""
    random = np.random.default_rng(SEED)
    blocks = [
        STUDY.format(
            number=number,
            scores=[random.poisson(mean, random.integers(4, 9)).tolist() for mean in (14, 6)],
            minutes=random.integers(5, 30),
        )
        for number in range(count)
    ]
    ratios = ", ".join(f"s{number}.ratio" for number in range(count))
    return "".join(blocks) + f"synthesis review {{ estimate overall = pool([{ratios}]) }}\n"


def results(count: int) -> str:
    levels = np.linspace(0.8, 0.99, count)
    lines = (f"estimate e{at} = nap(confidence = {level})" for at, level in enumerate(levels))
    return study("\n".join(lines), "improvement decrease")


def _whole(then: Callable[[sclang.Program], object]) -> Callable[[Path, Tables], Work]:
    return lambda spec, _: lambda: then(sclang.load(spec))


def _formatting(spec: Path, _: Tables) -> Work:
    return partial(format_spec, spec.read_text(), spec.name)


def _loading_and_running(spec: Path, tables: Tables) -> Work:
    return lambda: sclang.load(spec).run(tables)


JOBS = [
    Job("parse and check; studies", 5, studies, api=_whole(id), command="check --no-data"),
    Job("`fmt`; studies", 5, studies, api=_formatting, command="fmt"),
    Job(
        *("to JSON and back; studies", 5, studies),
        api=_whole(sclang.Program.to_json),
        command="compile --format json",
    ),
    Job("check, run and pool; studies", 5, studies, api=_loading_and_running),
    Job("check and run; results", 10, results, lambda _: sessions(4), api=_loading_and_running),
    Job("editor, diagnostics; studies", 5, studies, request="diagnostics"),
    Job("editor, hover, completion and definition; studies", 5, studies, request="lookups"),
]
