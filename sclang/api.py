"""The driver: check, lower, run. The command line calls these same functions."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any
lazy from concurrent.futures import Executor

lazy from numpy.random import default_rng

from sclang import ir
from sclang.accounts import Account
from sclang.checker.folders import Folder
from sclang.checker.program import Checked, check_program
from sclang.checker.sources import read_spec
from sclang.diagnostics import Diagnostic, Log, Span, SpecError
from sclang.files import plain_lines
from sclang.identification.simulating import simulated_source
from sclang.ir.spelling import as_requested, durations
from sclang.lowering.lower import lower
from sclang.lowering.plan import Plan
from sclang.results import Results
from sclang.rows import Row
from sclang.vocabulary.hosted import Hosted, HostedCall
lazy from sclang.checker.declarations import check_estimands
lazy from sclang.hosting import Estimand
lazy from sclang.interchange.documents import read_bytes
lazy from sclang.interchange.programs import MOST_BYTES, check_json, program_json
lazy from sclang.interchange.results import read_results
lazy from sclang.interchange.source import write_source
lazy from sclang.prose.describing import describe
lazy from sclang.report.provenance import provenance_of
lazy from sclang.report.record import Record
lazy from sclang.runtime.machine import usual_errors
lazy from sclang.runtime.running import Run
lazy from sclang.runtime.sources import Sources

type Tables = Mapping[str, Any]
type Estimands = Iterable[Estimand]


class Program:
    """A checked spec. It holds no data, and can be run any number of times, by any thread."""

    def __init__(self, checked: Checked, folder: Folder | None, json: Path | None = None) -> None:
        self.ir, self.diagnostics = checked.program, checked.diagnostics
        self._texts, self._folder = checked.texts, folder
        self._specs = [json] if json else list(map(Path, checked.texts))

    @cached_property
    def plan(self) -> Plan:
        return lower(self.ir)

    @property
    def files(self) -> list[Path]:
        """The specs and the data files that the program names."""
        if self._folder is None:
            return []
        tables = [study.data.file for study in self.ir.studies if study.data]
        return [*self._specs, *(self._folder.path / file for file in tables if file)]

    def to_json(self) -> str:
        """The checked program with its defaults, for `sclang.from_json`."""
        return program_json(self.ir, self._hosted)

    def to_spec(self) -> str:
        """The checked program as one spec that uses no other, with its defaults in comments."""
        return write_source(self.ir, self._hosted)

    def run(
        self,
        data: Tables | None = None,
        *,
        strict: bool = True,
        executor: Executor | None = None,
        progress: Callable[[str, float], None] | None = None,
    ) -> Results:
        """`data` maps a study's name to a data frame, a dict of columns or a path.

        An error raises `SpecError`. Unless `strict`, it is returned with the rows that there are.
        Simulations use the `executor`, and tell `progress` the result and the share that is done.
        """
        log = Log()
        rows: list[Row] = []
        accounts: list[Account] = []
        record = None
        with log.catching(), usual_errors():
            run = self._start(data, executor, progress)
            rows, accounts = run.rows(), run.accounts()
            log, record = run.log, partial(self._record, run, rows)
        results = Results(rows, self._with(log), self._calls, accounts, record)
        if strict and results.failed:
            raise SpecError(*results.diagnostics)
        return results

    def check(self, data: Tables | None = None) -> tuple[Diagnostic, ...]:
        """The spec's diagnostics and those of its data. Nothing is estimated."""
        log = Log()
        if data or any(s.data and (s.data.file or s.data.layout) for s in self.ir.studies):
            with log.catching(), usual_errors():
                run = self._start(data)
                run.check()
                log = run.log
        return tuple(found for found in self._with(log) if found.code != "no-table")

    def simulate(
        self, study: str | None = None, *, seed: int = 1, data: Tables | None = None
    ) -> dict[str, list[Any]]:
        """One simulated data set of a study, as a dict of columns."""
        log = Log()
        with log.catching():
            source = simulated_source(self.ir, study)
            with log.catching(source.study.span), usual_errors():
                blueprint = self._start(data).value(source.blueprint, source.study.span)
                return blueprint.world().columns(default_rng(seed))
        raise SpecError(*self._with(log))

    @property
    def _hosted(self) -> dict[str, Hosted]:
        return {own.name: own.hosted for own in ir.walk(self.ir) if isinstance(own, HostedCall)}

    @cached_property
    def _calls(self) -> dict[str, str]:
        sweeps = any(request.over for study in self.ir.studies for request in study.requests)
        seconds = durations(self.ir) if sweeps else ()
        return {
            f"{study.name}.{request.name}": as_requested(request, seconds)
            for study in self.ir.studies
            for request in study.requests
        }

    def _record(self, run: Run, rows: list[Row]) -> Record:
        with usual_errors():
            return Record(
                provenance=provenance_of(self.ir, self._texts, run.sources.hashes()),
                descriptions=describe(self.ir, self.plan, rows),
                exhibits=run.exhibits(rows),
            )

    def _start(self, data: Tables | None, *resources: Any) -> Run:
        if not isinstance(data, Mapping | None):
            raise TypeError('`data` maps each study\'s name to its table: data={"NAME": table}')
        return Run(self.ir, self.plan, Sources(self.ir, self._folder, data or {}), *resources)

    def _with(self, log: Log) -> tuple[Diagnostic, ...]:
        log.add(*self.diagnostics)
        return tuple(found.quoting(self._texts) for found in log.diagnostics)


def load(path: str | PathLike[str], *, confine: bool = False, estimands: Estimands = ()) -> Program:
    """Reads and checks a spec, or a program in a `.json` file. `SpecError` lists every mistake.

    With `confine`, `data` and `use` reach only files in and below the spec's folder.
    """
    return _sound(_read(Path(path), confine, estimands))


def compile(
    text: str,
    folder: str | PathLike[str] | None = None,
    *,
    confine: bool = True,
    estimands: Estimands = (),
) -> Program:
    """Checks a spec's text. Its paths start from `folder`; without one it opens no files.

    Unless `confine` is false, they cannot lead out of the folder.
    """
    root = None if folder is None else Folder(Path(folder), confine)
    checked = check_program(plain_lines(text), "<spec>", root, _hosted(estimands))
    return _sound(Program(checked, root))


def from_json(
    document: str | bytes | Mapping[str, Any],
    folder: str | PathLike[str] | None = None,
    *,
    confine: bool = True,
    estimands: Estimands = (),
) -> Program:
    """As `compile`, for a program that comes as JSON text or as a dict."""
    root = None if folder is None else Folder(Path(folder), confine)
    return _sound(Program(check_json(document, "<json>", root, _hosted(estimands)), root))


def check(
    path: str | PathLike[str],
    data: Tables | None = None,
    *,
    confine: bool = False,
    estimands: Estimands = (),
) -> tuple[Diagnostic, ...]:
    """Every diagnostic of a spec file, and of the data of each study that is soundly described."""
    try:
        program = _read(Path(path), confine, estimands)
    except SpecError as problem:
        return problem.diagnostics
    if _has_errors(program):
        sound = {study.name for study in program.ir.studies if study.data}
        data = {name: table for name, table in (data or {}).items() if name in sound}
    return program.check(data)


def load_results(path: str | PathLike[str]) -> Results:
    """What `Results.save` wrote. The output of `to_json` loads too, with an empty `record`."""
    return read_results(Path(path))


def draft(
    text: str | bytes, path: Path, confine: bool = False, estimands: Estimands = ()
) -> Program:
    """The sound parts of a spec that belongs at `path`, with the diagnostics of the rest."""
    folder, hosted = Folder(path.parent, confine), _hosted(estimands)
    if isinstance(text, str) and not _is_json(path):
        return Program(check_program(text, str(path), folder, hosted), folder)
    return Program(check_json(text, str(path), folder, hosted), folder, path)


def _read(path: Path, confine: bool, estimands: Estimands) -> Program:
    if not _is_json(path):
        return draft(read_spec(path, Span(str(path))), path, confine, estimands)
    return draft(read_bytes(path, MOST_BYTES), path, confine, estimands)


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _hosted(estimands: Estimands) -> dict[str, Hosted]:
    if not estimands:
        return {}
    return check_estimands(estimands)


def _has_errors(program: Program) -> bool:
    return any(found.severity == "error" for found in program.diagnostics)


def _sound(program: Program) -> Program:
    if _has_errors(program):
        raise SpecError(*program.diagnostics)
    return program
