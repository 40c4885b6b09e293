"""Each command calls the public API, prints, and returns the exit status."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import sclang
from sclang import Diagnostic, Results, SpecError
from sclang.cli.output import (
    complain,
    require_distinct,
    require_folder,
    require_writable,
)
from sclang.cli.workers import ProgressBar, executor
from sclang.diagnostics.phrases import counted
from sclang.report.data_formats import columns_to_csv
from sclang.writing import write_file
lazy from sclang.cli.watching import watch
lazy from sclang.figures.drawing import draw


def run(options: Namespace) -> int:
    if options.watch:
        watch(options.spec, options.data.values(), lambda: _run_once(options))
    return _run_once(options)


def _run_once(options: Namespace) -> int:
    try:
        program = sclang.load(options.spec)
    except SpecError:
        errors = [d for d in sclang.check(options.spec, options.data) if d.code != "data-note"]
        return _fail(errors, options)
    try:
        _require_output(options, program.files)
        if options.figures:
            require_folder(options.figures)
        with executor(options.workers, options.scheduler) as pool, ProgressBar() as progress:
            results = program.run(options.data, strict=False, executor=pool, progress=progress)
        if not results.rows and results.failed:
            return _fail(results.diagnostics, options)
        figures = _figures(results, options, program.files) if options.figures else {}
        _emit(_rendered(results, options), options)
        for path, content in figures.items():
            write_file(path, content, make_folder=True)
    except SpecError as problem:
        return _fail(problem.diagnostics, options)
    if options.format == "csv":
        sys.stderr.write(results.account_text())
    if options.figures:
        print(f"Wrote {counted(len(figures), 'figure')} to {options.figures}.", file=sys.stderr)
    if options.format != "json" or options.output:
        complain(results.diagnostics)
    return int(results.failed)


def _rendered(results: Results, options: Namespace) -> str | bytes:
    render = getattr(results, f"to_{options.format}")
    return render() if options.format in ("json", "csv") else render(options.details)


def _figures(results: Results, options: Namespace, inputs: Iterable[Path]) -> dict[Path, bytes]:
    """All are drawn, and their names checked, before any file is written."""
    format = options.figure_format
    exhibits = {options.figures / f"{own.name}.{format}": own for own in results.record.exhibits}
    require_distinct(exhibits, [*inputs, *options.data.values()], options.output)
    return {path: draw(exhibit, format) for path, exhibit in exhibits.items()}


def check(options: Namespace) -> int:
    try:
        found = (
            sclang.load(options.spec).diagnostics
            if options.no_data
            else sclang.check(options.spec, options.data)
        )
    except SpecError as problem:
        found = problem.diagnostics
    results = Results((), found, {})
    if options.format == "json":
        sys.stdout.write(results.to_json())
    else:
        complain(found)
        if not results.failed:
            print(f"{options.spec}: no errors")
    return int(results.failed)


def compile_spec(options: Namespace) -> int:
    try:
        program = sclang.load(options.spec)
        _require_output(options, program.files)
        renderers: dict[tuple[str, str], Callable[[], str]] = {
            ("ir", "text"): program.to_spec,
            ("ir", "json"): program.to_json,
            ("plan", "text"): lambda: program.plan.to_text(),
            ("plan", "json"): lambda: json.dumps(program.plan.to_dict(), indent=2) + "\n",
        }
        _emit(renderers[options.emit, options.format](), options)
    except SpecError as problem:
        return _fail(problem.diagnostics, options)
    complain(program.diagnostics)
    return 0


def simulate(options: Namespace) -> int:
    try:
        program = sclang.load(options.spec)
        _require_output(options, program.files)
        columns = program.simulate(options.study, seed=options.seed, data=options.data)
        _emit(columns_to_csv(columns), options)
    except SpecError as problem:
        return _fail(problem.diagnostics, options)
    return 0


def _require_output(options: Namespace, inputs: Iterable[Path]) -> None:
    if options.output:
        require_writable(options.output, [*inputs, *options.data.values()])


def _emit(content: str | bytes, options: Namespace) -> None:
    if isinstance(content, bytes):
        write_file(options.output, content)
    elif options.output:
        # Without the byte-order mark, Excel does not take a CSV file for UTF-8.
        encoding = "utf-8-sig" if options.format == "csv" and not content.isascii() else "utf-8"
        write_file(options.output, content.encode(encoding, "backslashreplace"))
    else:
        sys.stdout.write(content)


def _fail(diagnostics: Sequence[Diagnostic], options: Namespace) -> int:
    """An earlier output file is left as it was."""
    if options.format == "json":
        sys.stdout.write(Results((), diagnostics, {}).to_json())
    if options.format != "json" or options.output:
        complain(diagnostics)
    return 1
