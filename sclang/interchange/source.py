"""A program, checked or not, as the text of one spec."""

from collections.abc import Iterable, Iterator, Mapping

from sclang import ir
from sclang.interchange import tokens
from sclang.interchange.expressions import PLAIN, Targets, Writer
from sclang.ir.layouts import Layout, Start
from sclang.vocabulary.hosted import Hosted
from sclang.vocabulary.types import Type

_SETTINGS = {"recording": "recording", "improvement": "one_of", "assignment": "scheme"}
_POPULATION = Type("distribution")  # Its other entries are plain numbers.


def write_source(program: ir.Program, hosted: Mapping[str, Hosted]) -> str:
    sweeps = _Sweeps(program)
    drafts = []
    for study in program.studies:
        writer = Writer(study, sweeps.names[study.name], hosted)
        statements = list(_statements(study, writer))
        sweeps.targets[study.name, None], results = writer.targets, []
        for request in study.requests:
            writer.targets = sweeps.targets[study.name, request.name] = {}
            results.append(_result(request, writer))
        writer.targets = {}
        drafts.append((study, writer, statements, results))
    blocks = []
    for study, writer, statements, results in drafts:  # A sweep may reach into any study.
        results = [
            text + sweeps.write(study.name, request, writer)
            for text, request in zip(results, study.requests, strict=True)
        ]
        head = f"{study.keyword} {tokens.name(study.name)} {{"
        blocks.append("\n  ".join([head, *statements, *writer.definitions.values(), *results]))
    return "\n".join(f"{block}\n}}\n" for block in blocks)


def _statements(study: ir.Study, writer: Writer) -> Iterator[str]:
    if study.design:
        yield f"design {writer.call(study.design, 'design')}"
    starts = study.data.layout.starts if study.data and study.data.layout else ()
    if study.data:
        file = "" if study.data.file is None else f" {tokens.quoted(study.data.file)}"
        yield _table(f"data{file}", _data(study.data, writer))
    if starts:
        yield _table("phases", (_start(start, writer) for start in starts))
    for keyword in (*ir.LABELLINGS, "times"):
        if getattr(study, keyword) and not (starts and keyword == "phases"):
            yield _table(keyword, _entries(getattr(study, keyword), writer))
    for keyword, type_ in _SETTINGS.items():
        if (value := getattr(study, keyword)) is not None:
            yield _setting(keyword, value, Type(type_), writer)
    if study.schedule:
        yield _table("schedule", map(" = ".join, writer.arguments(study.schedule, "options")))
    for keyword in ("population", "variances"):
        if entries := getattr(study, keyword):
            yield _table(
                keyword,
                (f"{tokens.key(p.name)} = {writer.value(p.value, _POPULATION)}" for p in entries),
            )


def _table(head: str, entries: Iterable[str]) -> str:
    return f"{head} {{ {'; '.join(entries)} }}"


def _entries(bindings: Iterable[ir.Binding], writer: Writer) -> Iterator[str]:
    return (f"{tokens.name(own.name)} = {writer.value(own.value)}" for own in bindings)


def _data(data: ir.Data, writer: Writer) -> Iterator[str]:
    layout = data.layout or Layout()
    if layout.sheets:
        yield f"sheet = {writer.value(layout.sheets)}"
    yield from _entries([*layout.given(data.roles), *layout.typed], writer)
    for stack in layout.stacks:
        ends = "..".join(map(writer.value, stack.columns))
        columns = (
            ends if stack.is_range and len(stack.columns) == 2 else writer.value(stack.columns)
        )
        yield f"{tokens.name(stack.role)} = {columns}"
    if data.missing:
        yield f"missing = {writer.value(data.missing)}"
    yield from (f"where {writer.value(condition)}" for condition in data.filters)


def _start(start: Start, writer: Writer) -> str:
    arguments = ", ".join([start.phase, *_entries(start.of, writer)])
    return f"start({arguments}) = {writer.value(start.times)}"


def _setting(keyword: str, value: ir.Value, type_: Type, writer: Writer) -> str:
    if not isinstance(value, ir.Choice):
        return f"{keyword} {writer.value(value, type_)}"
    cases = (f"{writer.value(label)} = {writer.value(own, type_)}" for label, own in value.cases)
    return _table(f"{keyword} by {writer.value(value.column)}", cases)


def _result(request: ir.Request, writer: Writer) -> str:
    """The statement without its sweep, under a comment that shows its defaults."""
    target = writer.value(request.target, Type("result"))
    given = ", ".join(map(writer.value, request.given))
    writer.shows_defaults = True
    in_full = writer.value(request.target, Type("result"))
    writer.shows_defaults = False
    comment = f"# In full: {in_full}\n  " * (in_full != target)
    statement = f"{request.keyword} {tokens.name(request.name)} = {target}"
    return comment + statement + (given and f" given {given}")


class _Sweeps:
    """The values of an axis take the units of what they replace."""

    def __init__(self, program: ir.Program) -> None:
        self.requests = {(s.name, own.name): own for s in program.studies for own in s.requests}
        # The axes that reach into each study.
        self.names: dict[str, set[str]] = {study.name: set() for study in program.studies}
        for key, request in self.requests.items():
            for study, _ in self._reached(*key) if request.over else ():
                self.names[study].update(axis.name for axis in request.over)
        self.targets: dict[tuple[str, str | None], Targets] = {}

    def write(self, study: str, request: ir.Request, writer: Writer) -> str:
        if not request.over:
            return ""
        reached = self._reached(study, request.name)
        parts = [self.targets[key] for key in (*reached, *((own, None) for own, _ in reached))]
        axes = []
        for axis in request.over:
            keys = ("constant", axis.name), ("argument", axis.name)
            types = (part[key] for key in keys for part in parts if key in part)
            type_ = next(types, PLAIN if tokens.is_name(axis.name) else _POPULATION)
            axes.append(f"{tokens.key(axis.name)} in {writer.value(axis.values, type_)}")
        return f" over {', '.join(axes)}"

    def _reached(self, study: str, name: str) -> list[tuple[str, str]]:
        reached, seen = [(study, name)], {(study, name)}
        for key in reached:
            for node in ir.walk(self.requests[key].target):
                found = (node.study, node.name) if isinstance(node, ir.Reference) else key
                if found in self.requests and found not in seen:
                    reached.append(found)
                    seen.add(found)
        return reached
