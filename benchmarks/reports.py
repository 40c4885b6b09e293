"""A run with its report in each format, and a review from one workbook to one page."""

import csv
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import numpy as np
import xlsxwriter

import sclang
from benchmarks.job import SEED, Columns, Job, Tables, Work
from benchmarks.single_case import COUNTING, sessions, study

SPEC = study(
    "estimate g = bc_smd(MB1); estimate ratio = log_response_ratio(); estimate overlap = nap()",
    COUNTING,
)
REVIEW = """study s {
  design multiple_baseline
  data { study = sheet; case = case; time = time; phase = phase; outcome = outcome }
  phases { baseline = "baseline"; treatment = "treatment" }
  recording by procedure {
    "count" = event_count(session = 10 min, scale = count)
    "timed" = continuous(session = 10 min, scale = percent)
    "momentary" = momentary(intervals = 60, scale = percent)
  }
  improvement decrease
  estimate prevalence = log_prevalence_ratio() given unchanged(mean_duration)
  estimate g = bc_smd(MB1)
  check standards = design_standards()
}
synthesis review {
  estimate overall = pool(s.prevalence)
  estimate standardized = pool(s.g)
}"""


def review(studies: int) -> Columns:
    """Simulated studies of 3 to 5 cases and 14 to 30 sessions, by three procedures."""
    random, rows = np.random.default_rng(SEED), []
    for number in range(studies):
        procedure = random.choice(["count", "timed", "momentary"])
        cases, length = random.integers(3, 6), random.integers(14, 31)
        effect = random.normal(-0.9, 0.3)
        for case, start in enumerate(np.linspace(4, length - 4, cases).round()):
            treated = np.arange(length) >= start
            share = random.uniform(0.2, 0.5) * np.exp(min(random.normal(effect, 0.2), 0) * treated)
            scores = random.binomial(60, share) * (1 if procedure == "count" else 100 / 60)
            phases = np.where(treated, "treatment", "baseline")
            rows += [
                (f"Study {number + 1}", f"Case {case + 1}", procedure, time + 1, *own)
                for time, own in enumerate(zip(phases, scores.round(1), strict=True))
            ]
    names = "study", "case", "procedure", "time", "phase", "outcome"
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def _sheet_per_study(file: Path) -> Path:
    header, *rows = csv.reader(file.read_text().splitlines())
    with xlsxwriter.Workbook(file.with_suffix(".xlsx"), {"strings_to_numbers": True}) as book:
        for name, own in groupby(rows, lambda row: row[0]):
            sheet = book.add_worksheet(name)
            for at, row in enumerate([header, *own]):
                sheet.write_row(at, 0, row[1:])
    return file.with_suffix(".xlsx")


def _then(render: Callable[[sclang.Results], object]) -> Callable[[Path, Tables], Work]:
    def prepare(spec: Path, tables: Tables) -> Work:
        program = sclang.load(spec)
        return lambda: render(program.run(tables))

    return prepare


def _report(name: str, format: str, ending: str) -> Job:
    api = _then(getattr(sclang.Results, f"to_{format}"))
    command = f"run --output {{folder}}/report.{ending}"
    return Job(f"{name}; cases", 4, SPEC, sessions, api=api, command=command)


def _figures(format: str) -> Job:
    def draw_all(results: sclang.Results) -> object:
        from sclang.figures.drawing import draw

        return [draw(exhibit, format) for exhibit in results.record.exhibits]

    command = f"run --figures {{folder}}/figures --figure-format {format}"
    name = f"figures as {format.upper()}; cases"
    return Job(name, 4, SPEC, sessions, api=_then(draw_all), command=command)


def _saving(spec: Path, tables: Tables) -> Work:
    program, path = sclang.load(spec), spec.with_name("saved.json")
    return lambda: (program.run(tables).save(path), sclang.load_results(path))


JOBS = [
    _report("text", "text", "txt"),
    _report("CSV", "csv", "csv"),
    _report("JSON", "json", "json"),
    Job("`save` and `load_results`; cases", 4, SPEC, sessions, api=_saving, command=None),
    _report("Markdown", "markdown", "md"),
    _report("Excel", "xlsx", "xlsx"),
    _report("HTML with figures", "html", "html"),
    *map(_figures, ("svg", "png", "pdf")),
    Job(
        *("a review, from one workbook to a pooled HTML report; studies", 126, REVIEW, review),
        convert=_sheet_per_study,
        api=_then(sclang.Results.to_html),
        command="run --output {folder}/report.html",
        scales=(0.1, 1, 10),
    ),
]
