"""Identifies a named result at each point of its sweep, with the results that it builds on."""

from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

from sclang import ir
from sclang.diagnostics import Diagnostic, Log, Span, claims, names, simulation, values
from sclang.identification.claims import require_consistent
from sclang.identification.estimands import Identified, identify
from sclang.identification.settling import require_ordered_times, settle, settle_study
from sclang.ir.spelling import as_written, spell


class Setting(NamedTuple):
    axis: ir.Axis
    value: ir.Value


type Point = tuple[Setting, ...]


class Identifier:
    def __init__(self, program: ir.Program) -> None:
        self._program = program
        self._studies: dict[tuple[str, object], ir.Study] = {}
        # Declarations by their place in the spec: None once one has taken effect somewhere.
        self._idle: dict[tuple[object, ...], Diagnostic | None] = {}

    def sweep(self, reference: ir.Reference) -> list[tuple[Point, Identified]]:
        """A result without `over` has one point, which sets nothing."""
        _, request = self._program.find(reference)
        axes = [[Setting(axis, value) for value in axis.values] for axis in request.over]
        log = Log()
        found = []
        for point in product(*axes):
            with log.catching(request.span):
                found.append((point, self.at(reference, point)))
            log.raise_if_failed()
        if not found[0][1].has_data:
            self._note(request.span, simulation.never_simulated(request.span, request.name))
            for source in found[0][1].sources:
                self._note_statements(source.study, frozenset({"blueprint"}))
        return found

    def at(
        self, reference: ir.Reference, point: Point, given: Iterable[ir.Assumption] = ()
    ) -> Identified:
        study, request = self._program.find(reference)
        label = f"{study.name}.{request.name}"
        return self._target(label, request.target, study, point, (*given, *request.given))

    def idle(self) -> list[Diagnostic]:
        """Warnings for the arguments and claims that no result so far has used."""
        return [warning for warning in self._idle.values() if warning]

    def _target(
        self,
        label: str,
        target: ir.Call | ir.Reference,
        study: ir.Study,
        point: Point,
        given: tuple[ir.Assumption, ...],
    ) -> Identified:
        if isinstance(target, ir.Reference):
            self._note(self._program.find(target)[1].span, None)
            return self.at(target, point, given)
        constants = _settings(point, "constant")
        call = settle(_replace_arguments(target, point), constants)
        # The outermost call that has an argument of that name takes it.
        point = tuple(s for s in point if not _is_argument_of(call, s))
        arguments = {
            binding.name: self._argument(binding.value, study, point, given)
            for binding in call.arguments
        }
        swept = _settings(point, "given").get("given")
        assumptions = settle(swept.items if swept else given, constants)
        found = [*assumption.claims for assumption in assumptions]
        require_consistent(found)
        identified = identify(label, call, arguments, self._settled(study, point), found)
        self._note_effects(identified)
        self._note_statements(study, identified.names_read)
        for source in identified.simulated:
            self._note_statements(source.study, frozenset({"blueprint"}))
        return identified

    def _argument(
        self,
        value: Any,
        study: ir.Study,
        point: Point,
        given: tuple[ir.Assumption, ...],
    ) -> Any:
        if isinstance(value, ir.Items):
            return tuple(self._argument(item, study, point, given) for item in value.items)
        if isinstance(value, ir.Reference) or getattr(value, "kind", None) == "estimand":
            return self._target(as_written(value), value, study, point, given)
        return value

    def _settled(self, study: ir.Study, point: Point) -> ir.Study:
        key = study.name, tuple((s.axis.name, s.value) for s in point if s.axis.replaces != "given")
        if key not in self._studies:
            times = {binding.name: binding for binding in study.times}
            for axis, value in point:
                entry = ir.Binding(name=axis.name, value=value, span=axis.span)
                if axis.replaces == "time":
                    times[axis.name] = entry
                elif axis.replaces == "schedule":
                    study = study.scheduling(entry)
                elif axis.parameter:
                    study = study.populating(axis.parameter.model_copy(update={"value": value}))
            changed = study.model_copy(
                update={
                    "times": tuple(times[name] for name in sorted(times)),
                    "recording": _replace_arguments(study.recording, point),
                }
            )
            self._studies[key] = settle_study(changed, _settings(point, "constant"))
            require_ordered_times(self._studies[key].times)
        return self._studies[key]

    def _note_effects(self, identified: Identified) -> None:
        call = identified.call
        for binding in call.arguments:
            warning = values.idle_argument(binding.span, call.name, binding.name)
            self._note(binding.span, None if binding.name in identified.names_read else warning)
        for claim in identified.given:
            self._note(claim.span, claims.idle_claim(claim.span, spell(claim)))
        for claim in identified.claims_used:
            self._note(claim.span, None)

    def _note_statements(self, study: ir.Study, read: frozenset[str]) -> None:
        spans = {
            "times": (study.times[0].span if study.times else None, {"A", "B", "blueprint"}),
            "data": (study.data.span if study.data else None, {"data", "studies", "blueprint"}),
            "assignment": (study.assignment.span if study.assignment else None, {"assignment"}),
            "schedule": (study.schedule.span if study.schedule else None, {"blueprint"}),
            "variances": (study.variances[0].span if study.variances else None, {"variances"}),
            "population": (study.population[0].span if study.population else None, {"blueprint"}),
        }
        for keyword, (span, readers) in spans.items():
            if span:
                self._note(span, None if readers & read else names.idle_statement(span, keyword))

    def _note(self, span: Span, warning: Diagnostic | None) -> None:
        place = span.file, span.line, span.column
        if span.line and (warning is None or place not in self._idle):
            self._idle[place] = warning


def _settings(point: Point, replaces: str) -> dict[str, Any]:
    return {axis.name: value for axis, value in point if axis.replaces == replaces}


def _is_argument_of(call: ir.Call, setting: Setting) -> bool:
    known = (binding.name for binding in call.arguments)
    return setting.axis.replaces == "argument" and setting.axis.name in known


def _replace_arguments(value: Any, point: Point) -> Any:
    if isinstance(value, ir.Choice):
        cases = tuple((label, _replace_arguments(call, point)) for label, call in value.cases)
        return value.model_copy(update={"cases": cases})
    if not isinstance(value, ir.Call):
        return value
    swept = {
        setting.axis.name: ir.Binding(
            name=setting.axis.name, value=setting.value, span=setting.axis.span
        )
        for setting in point
        if _is_argument_of(value, setting)
    }
    arguments = tuple(swept.get(binding.name, binding) for binding in value.arguments)
    return value.model_copy(update={"arguments": arguments})
