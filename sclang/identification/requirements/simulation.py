"""What a simulation requires of a study's schedule and population, before any data are read."""

from collections.abc import Iterator

from sclang import ir
from sclang.diagnostics import Diagnostic, names, recordings, simulation
from sclang.identification.estimands import Identified
from sclang.identification.requirements import Asker
from sclang.vocabulary import library

_STREAM_SETTINGS = {
    "event_count": ("session",),
    "continuous": ("session",),
    "momentary": ("session", "intervals"),
    "partial_interval": ("active", "intervals"),
    "whole_interval": ("active", "intervals"),
}


def can_simulate(asker: Asker, result: Identified) -> Iterator[Diagnostic]:
    if not result.sources:
        yield simulation.not_simulable(asker.span, result.label, "it is not estimated from data")
    for source in result.sources:
        yield from drawable(asker._replace(study=source.study), result.label)


def drawable(asker: Asker, label: str) -> Iterator[Diagnostic]:
    study = asker.study
    if study.design is None or not library.word("design", study.design.name).words("simulator"):
        reason = f"the data of `{study.name}` are not of a kind that can be drawn again"
        yield simulation.not_simulable(asker.span, label, reason)
    elif study.has("mean"):
        yield simulation.not_simulable(asker.span, label, "its data are reported means")
    else:
        yield from _sound_study(asker)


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
        yield simulation.incomplete_population(
            asker.span, ["duration(baseline)", "interim(baseline)"]
        )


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
    (order,) = library.word("design", study.design.name).words("order")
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


def _population(asker: Asker) -> Iterator[Diagnostic]:
    study = asker.study
    given = {parameter.name: parameter for parameter in study.population}
    if {"autocorrelation", "moving_average"} <= given.keys():
        span = given["moving_average"].span
        yield simulation.clashing_entries(span, "autocorrelation", "moving_average", "keep one")
    if not study.has_streams:
        for parameter in study.population:
            if parameter.level in ("cluster", "series") and not study.has(parameter.level):
                plural = "clusters" if parameter.level == "cluster" else "series"
                yield names.missing_entries(parameter.span, "schedule", [plural], "2")
        return
    first = next(name for name in given if "duration" in name or "interim" in name)
    for name in given:
        if "duration" not in name and "interim" not in name and name != "autocorrelation":
            remedy = "describe either behaviour streams or normal outcomes"
            yield simulation.clashing_entries(given[name].span, name, first, remedy)
    if absent := [n for n in ("duration(baseline)", "interim(baseline)") if n not in given]:
        yield simulation.incomplete_population(given[first].span, absent)
    recording = study.recording or ir.DEFAULT_RECORDING
    for call in (node for node in ir.walk(recording) if isinstance(node, ir.Call)):
        if call.name not in _STREAM_SETTINGS:
            remedy = "declare one of the five procedures that record behaviour streams"
            yield simulation.clashing_entries(asker.span, first, f"recording {call.name}", remedy)
        for setting in _STREAM_SETTINGS.get(call.name, ()):
            if call.get(setting) is None:
                yield recordings.no_setting(call.span, asker.estimand, call.name, setting)
