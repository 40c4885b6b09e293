"""What a simulation requires of a study's schedule and population, before any data are read."""

import math
import re
from collections.abc import Iterator

from sclang import ir
from sclang.diagnostics import Diagnostic, Span, names, recordings, simulation, syntax
from sclang.identification.estimands import Identified
from sclang.identification.requirements import Asker
from sclang.vocabulary import library

MOST_SESSIONS = 1_000_000
STREAM_SETTINGS = {
    "event_count": ("session",),
    "continuous": ("session",),
    "momentary": ("session", "intervals"),
    "partial_interval": ("active", "intervals"),
    "whole_interval": ("active", "intervals"),
    "augmented_interval": ("active", "intervals"),
}
_BASELINE = ("duration(baseline)", "interim(baseline)")
_RECORDS = "design interval_records"
_OF_PHASES = ("starts", "first_start", "last_start", "phases", "missing")


def can_simulate(
    asker: Asker, result: Identified, cases: ir.Value, effect: ir.Value
) -> Iterator[Diagnostic]:
    if not result.sources:
        yield simulation.not_simulable(asker.span, result.label, "it is not estimated from data")
    for study, _ in result.sources:
        yield from drawable(asker._replace(study=study), result.label)
        yield from _replaced(asker._replace(study=study), cases, effect)


def _replaced(asker: Asker, cases: ir.Value, effect: ir.Value) -> Iterator[Diagnostic]:
    """The study as `cases` and `effect` change it."""
    study, schedule = asker.study, asker.study.schedule
    given = {parameter.name: parameter for parameter in study.population}
    remedy = "both set the effect of treatment, so keep one"
    if effect is not None:
        for name in ("treatment", "decaying(treatment)"):
            if name in given and isinstance(given[name].value, ir.Unknown):
                yield simulation.clashing_entries(asker.span, "effect", f"{name} = ?", remedy)
        if "interim(treatment)" in given:
            yield _two_effects(asker.span, "effect")
        if study.design and study.design.name == "interval_records":
            yield simulation.clashing_entries(asker.span, "effect", _RECORDS, "remove it")
    if schedule is None:
        return
    if cases is not None and isinstance(schedule.get("cases"), ir.Unknown):
        remedy = "`cases` here replaces the schedule's, so keep only one of them"
        yield simulation.clashing_entries(asker.span, "cases", "schedule { cases = ? }", remedy)
    if isinstance(cases, float):
        yield from oversized(schedule.span, _size(schedule, cases))
    counted = cases or schedule.get("cases") or schedule.get("starts") or study.data
    if not counted and _order(study) == "one_way":
        yield names.missing_entries(schedule.span, "schedule", ["cases"], "4")


def oversized(span: Span, sessions: float) -> Iterator[Diagnostic]:
    if sessions > MOST_SESSIONS:
        limit = f"{MOST_SESSIONS:,} sessions in all"
        yield syntax.past_limit(span, "this schedule", limit, "plan fewer cases or sessions")


def _size(schedule: ir.Call, cases: ir.Value) -> float:
    """At least this many sessions, whatever the data and any `?` turn out to be."""
    phases = schedule.get("phases")
    sessions = sum(phases.items) if phases else schedule.get("sessions")
    counts = cases, schedule.get("series"), sessions
    return math.prod(count for count in counts if isinstance(count, float))


def _order(study: ir.Study) -> str | None:
    """None for a design without phases."""
    assert study.design is not None
    return next(iter(library.word("design", study.design.name).words("order")), None)


def _two_effects(span: Span, name: str) -> Diagnostic:
    remedy = f"`{name}` is the log ratio of mean interim times, baseline over treatment; keep one"
    return simulation.clashing_entries(span, name, "interim(treatment)", remedy)


def drawable(asker: Asker, label: str) -> Iterator[Diagnostic]:
    study = asker.study
    if study.design is None or not library.word("design", study.design.name).words("simulator"):
        reason = f"the data of `{study.name}` are not of a kind that can be drawn again"
        yield simulation.not_simulable(asker.span, label, reason)
    elif study.has("mean"):
        yield simulation.not_simulable(asker.span, label, "its data are reported means")
    elif study.design.name == "interval_records":
        yield from _records(asker, label)
    else:
        yield from _sound_study(asker)


def _records(asker: Asker, label: str) -> Iterator[Diagnostic]:
    """Interval records have no conditions, and take nothing from the data."""
    study = asker.study
    if any(isinstance(node, ir.Column) for node in ir.walk(study.recording)):
        reason, remedy = "its recording depends on the data", "state one recording, in numbers"
        yield simulation.not_simulable(asker.span, label, reason, remedy)
    elif not study.has_streams:
        yield simulation.incomplete_population(asker.span, _BASELINE)
    elif not (study.schedule and study.schedule.get("sessions")):
        example = "schedule { sessions = 1 }"
        yield names.missing_statement(asker.span, f"`{asker.estimand}`", "schedule", example)
    else:
        entries: list[ir.Binding | ir.Parameter] = [*study.schedule.arguments, *study.population]
        for entry in (entry for entry in entries if entry.value is not None):
            if "treatment" in entry.name or entry.name in _OF_PHASES:
                yield simulation.clashing_entries(entry.span, entry.name, _RECORDS, "remove it")
        yield from oversized(
            study.schedule.span, _size(study.schedule, study.schedule.get("cases"))
        )
        yield from _population(asker)


def one_unknown(asker: Asker, power: float | None, settings: object) -> Iterator[Diagnostic]:
    count = sum(isinstance(node, ir.Unknown) for node in ir.walk(settings))
    if count != (power is not None):
        yield simulation.unknowns(asker.span, count, power is not None)


def has_population(asker: Asker) -> Iterator[Diagnostic]:
    if not asker.study.states_population:
        yield _no_population(asker)
    else:
        yield from _sound_study(asker)


def has_streams(asker: Asker) -> Iterator[Diagnostic]:
    if asker.study.states_population and not asker.study.has_streams:
        yield simulation.incomplete_population(asker.span, _BASELINE)


def _sound_study(asker: Asker) -> Iterator[Diagnostic]:
    study = asker.study
    if study.data is None and not study.states_population:
        yield _no_population(asker)
    if study.schedule:
        yield from _schedule(study, study.schedule)
    elif study.data is None:
        example = "schedule { cases = 4; sessions = 16 }"
        yield names.missing_statement(asker.span, f"`{asker.estimand}`", "schedule", example)
    if study.population:
        yield from _population(asker)


def _no_population(asker: Asker) -> Diagnostic:
    if population := asker.study.population:
        return simulation.incomplete_population(population[0].span, ["var(error)"])
    example = "population { treatment = 1; var(level) = 0.5; var(error) = 0.5 }"
    return names.missing_statement(asker.span, f"`{asker.estimand}`", "population", example)


def _schedule(study: ir.Study, schedule: ir.Call) -> Iterator[Diagnostic]:
    assert study.design is not None
    given = {binding.name: binding for binding in schedule.arguments if binding.value is not None}
    order = _order(study)
    staggers = [name for name in ("starts", "first_start", "last_start") if name in given]
    clashes = [("phases", name) for name in ("sessions", *staggers) if "phases" in given]
    clashes += [("starts", name) for name in staggers[1:] if "starts" in given]
    for first, second in (pair for pair in clashes if pair[1] in given):
        yield simulation.clashing_entries(given[second].span, first, second, "remove one of them")
    if order != "one_way" and staggers:
        design, name = f"design {study.design.name}", staggers[0]
        yield simulation.clashing_entries(given[name].span, name, design, "give `phases` instead")
    if "phases" in given:
        count = len(schedule.get("phases").items)
        if count < 2 or (count > 2 and order == "one_way"):
            fault = f"`phases` lists {count}, which does not fit `design {study.design.name}`"
            yield simulation.bad_schedule(
                given["phases"].span, fault, "list baseline, then treatment"
            )
    if study.data is None and not given.keys() & {"sessions", "phases"}:
        yield names.missing_entries(schedule.span, "schedule", ["sessions"], "16")
    cases = schedule.get("cases")
    yield from oversized(schedule.span, _size(schedule, cases))
    listed = len(schedule.get("starts").items) if "starts" in given else 0
    if isinstance(cases, float) and listed > cases and not study.has("series"):
        fault = f"`starts` lists {listed} cases, but `cases` is {cases:g}"
        yield simulation.bad_schedule(given["starts"].span, fault, "remove `cases`")


def _population(asker: Asker) -> Iterator[Diagnostic]:
    study = asker.study
    given = {parameter.name: parameter for parameter in study.population}
    if {"autocorrelation", "moving_average"} <= given.keys():
        span = given["moving_average"].span
        yield simulation.clashing_entries(span, "autocorrelation", "moving_average", "keep one")
    for parameter in study.population:
        if parameter.level in ("cluster", "series") and not study.has(parameter.level):
            plural = "clusters" if parameter.level == "cluster" else "series"
            yield names.missing_entries(parameter.span, "schedule", [plural], "2")
        if "treatment_trend" in parameter.name and _order(study) in ("any", "alternates"):
            assert study.design is not None
            design = f"design {study.design.name}"
            remedy = "remove it: time in treatment has no clear meaning once treatment is withdrawn"
            yield simulation.clashing_entries(parameter.span, parameter.name, design, remedy)
    if study.has_streams:
        yield from _streams(asker, given)
    elif "decay" in given and study.states_population and not any("decaying" in n for n in given):
        yield simulation.idle_entry(given["decay"].span, "decay", "`decaying(treatment) = 1`")


def _streams(asker: Asker, given: dict[str, ir.Parameter]) -> Iterator[Diagnostic]:
    study = asker.study
    periods = [name for name in given if "duration" in name or "interim" in name]
    effects = [name for name in given if re.fullmatch(r"treatment|var\(treatment(, .*)?\)", name)]
    first = periods[0]
    for name in (name for name in given if name not in (*periods, *effects, "autocorrelation")):
        remedy = "describe either behaviour streams or normal outcomes"
        if name == "var(level)":
            remedy = "for cases whose streams differ, write `var(interim, by = case)`"
        yield simulation.clashing_entries(given[name].span, name, first, remedy)
    if {"treatment", "interim(treatment)"} <= given.keys():
        yield _two_effects(given["treatment"].span, "treatment")
    if "autocorrelation" in given and not given.keys() & {"var(duration)", "var(interim)"}:
        needed = "variation between sessions, such as `var(interim) = 0.2`"
        yield simulation.idle_entry(given["autocorrelation"].span, "autocorrelation", needed)
    if absent := [name for name in _BASELINE if name not in given]:
        yield simulation.incomplete_population(given[first].span, absent)
    recording = study.recording or ir.DEFAULT_RECORDING
    for call in (node for node in ir.walk(recording) if isinstance(node, ir.Call)):
        if call.name not in STREAM_SETTINGS or (
            call.name == "augmented_interval" and _order(study)
        ):
            remedy = (
                "behaviour streams are recorded by `event_count`, `continuous`, `momentary`, "
                "`partial_interval` or `whole_interval`; declare one"
            )
            yield simulation.clashing_entries(asker.span, first, f"recording {call.name}", remedy)
        for setting in STREAM_SETTINGS.get(call.name, ()):
            if call.get(setting) is None:
                yield recordings.no_setting(call.span, asker.estimand, call.name, setting)
