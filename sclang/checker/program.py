"""Checks a whole program, and reports every independent mistake in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sclang import ir
from sclang.checker.axes import check_axes
from sclang.checker.claims import check_assume
from sclang.checker.folders import Folder
from sclang.checker.models import check_model
from sclang.checker.requests import check_request
from sclang.checker.scope import Checking, Scope
from sclang.checker.sources import SpecFile, SpecFiles
from sclang.checker.studies import check_study
from sclang.diagnostics import Diagnostic, Span, SpecError, names
from sclang.identification.claims import require_consistent
from sclang.identification.results import Identifier
from sclang.identification.settling import require_ordered_times, settle, settle_study
from sclang.syntax import tree
from sclang.vocabulary.hosted import Hosted


class Checked(NamedTuple):
    """If there are errors, `program` holds the studies and results that have none."""

    program: ir.Program
    diagnostics: tuple[Diagnostic, ...]
    texts: dict[str, str]


def check_program(
    text: str, name: str, folder: Folder | None, hosted: Mapping[str, Hosted]
) -> Checked:
    checking = Checking(hosted)
    specs = SpecFiles(checking, folder)
    specs.add(text, name, Path(), (Path(name).resolve(),))
    program = ir.Program(studies=())
    if not checking.log.failed:
        program = _ProgramChecker(checking, specs.files).check()
    found = tuple(diagnostic.quoting(specs.texts) for diagnostic in checking.log.diagnostics)
    return Checked(program, found, specs.texts)


class _ProgramChecker:
    def __init__(self, checking: Checking, files: list[SpecFile]) -> None:
        self._checking, self._log, self._files = checking, checking.log, files
        self._studies: dict[str, ir.Study] = {}
        self._requests: dict[ir.Reference, ir.Request] = {}
        self._own: set[str] = set()
        self._failed: set[ir.Reference] = set()

    def check(self) -> ir.Program:
        for file in self._files:
            self._describe_studies(file)
        scopes = [*(file.scope for file in self._files), *self._checking.studies.values()]
        for scope in scopes:
            self._check_definitions(scope)
        for reference in list(self._requests):
            self._add_sweep(reference)
        wanted = self._identify_wanted()
        if not self._log.failed:
            self._report_idle(wanted)
        return self._program(wanted)

    def _describe_studies(self, file: SpecFile) -> None:
        for statement in file.statements:
            if isinstance(statement, tree.Declaration):
                remedy = "put it inside a study; new words can be declared only in the library"
                keyword = statement.keyword
                self._log.add(names.misplaced(keyword.span, keyword.text, "here", remedy))
            elif isinstance(statement, tree.Block):
                with self._log.catching():
                    self._describe(statement, file)

    def _describe(self, block: tree.Block, file: SpecFile) -> None:
        name = block.name
        if name.text in self._checking.studies:
            first = self._checking.studies[name.text].span
            raise SpecError(names.repeated(name.span, f"the study `{name.text}`", first))
        scope = Scope(self._checking, name.text, [file.scope], span=name.span)
        self._checking.studies[name.text] = scope
        scope.define(block.statements)
        if file is self._files[-1]:
            self._own.add(name.text)
        study, complete = check_study(block, file.folder, scope)
        require_ordered_times(settle_study(study).times)
        if complete:
            self._studies[name.text] = study

    def _check_definitions(self, scope: Scope) -> None:
        for (kind, name), definition in scope.definitions.items():
            with self._log.catching():
                if kind == "model":
                    settle(check_model(definition))
                elif kind == "assume":
                    require_consistent(settle(check_assume(definition)).claims)
                elif kind == "result":
                    reference = ir.Reference(study=scope.label, name=name)
                    self._requests[reference] = check_request(definition)

    def _reached(self, reference: ir.Reference) -> list[ir.Reference]:
        """A result and all those that it builds on, outermost first."""
        found = {reference: None}
        pending = [reference]
        for current in pending:
            if current not in self._requests or current.study not in self._studies:
                raise SpecError
            request = self._requests[current]
            for node in ir.walk((request.target, request.over)):
                if isinstance(node, ir.Reference) and node not in found:
                    found[node] = None
                    pending.append(node)
        return pending

    def _add_sweep(self, reference: ir.Reference) -> None:
        scope = self._checking.studies[reference.study]
        statement = scope.definitions["result", reference.name].statement
        assert isinstance(statement, tree.Result)
        self._failed.add(reference)
        with self._log.catching():
            reached = self._reached(reference)
            parts: list[ir.Study | ir.Request] = [self._requests[found] for found in reached]
            parts += [self._studies[name] for name in dict.fromkeys(r.study for r in reached)]
            over = check_axes(statement, parts, scope)
            self._requests[reference] = self._requests[reference].model_copy(update={"over": over})
            self._reached(reference)  # The values of a sweep may be results too.
            self._failed.remove(reference)

    def _identify_wanted(self) -> set[ir.Reference]:
        """The main spec's sound results, and those in used files that they build on."""
        sound = [reference for reference in self._requests if reference not in self._failed]
        identifier = Identifier(self._program(set(sound), every_study=True))
        for reference in sound:
            self._failed.add(reference)
            with self._log.catching(self._requests[reference].span):
                identifier.sweep(reference)
                self._failed.remove(reference)
        if not self._log.failed:
            self._log.add(*identifier.idle())
        chains = [self._reached(found) for found in sound if found.study in self._own]
        return {*chain for chain in chains if self._failed.isdisjoint(chain)}

    def _report_idle(self, wanted: set[ir.Reference]) -> None:
        main = self._files[-1].scope
        if not wanted:
            self._log.add(names.no_studies(Span(main.label)))
            return
        for scope in [main, *(self._checking.studies[name] for name in self._own)]:
            for (kind, name), definition in scope.definitions.items():
                if kind != "result" and not definition.used:
                    self._log.add(names.unused(definition.statement.name.span, kind, name))

    def _program(self, wanted: set[ir.Reference], every_study: bool = False) -> ir.Program:
        requests: dict[str, list[ir.Request]] = {name: [] for name in self._studies}
        for reference, request in self._requests.items():
            if reference in wanted:
                requests[reference.study].append(request)
        return ir.Program(
            studies=tuple(
                study.model_copy(update={"requests": tuple(requests[name])})
                for name, study in self._studies.items()
                if every_study or requests[name] or name in self._own
            )
        )
