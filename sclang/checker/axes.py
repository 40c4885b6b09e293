"""Checks `over`: finds what each axis replaces, and so the type of its values."""

import math
from collections.abc import Iterator

from sclang import ir
from sclang.checker.arguments import check_value
from sclang.checker.claims import check_given
from sclang.checker.populations import check_parameter, is_parameter
from sclang.checker.scope import Scope
from sclang.diagnostics import SpecError, names, simulation, sweeps, syntax, values
from sclang.identification.settling import settle
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.hosted import word_of
from sclang.vocabulary.types import Type, read_type

MOST_POINTS = 10_000


def check_axes(
    statement: tree.Result, reached: list[ir.Study | ir.Request], scope: Scope
) -> tuple[ir.Axis, ...]:
    """`reached` holds the result, those that it builds on, and their studies, outermost first."""
    if statement.keyword.text == "sensitivity" and not statement.over:
        raise SpecError(sweeps.no_axis(statement.value.span))
    targets: dict[str, tuple[str, Type]] = {}
    for name, replaces, type_ in _targets(reached, scope) if statement.over else ():
        targets.setdefault(name, (replaces, type_))
    axes: dict[str, ir.Axis] = {}
    for key, written in statement.over:
        with scope.log.catching():
            axis = _axis(key, written, targets, scope)
            if axis.name in axes:
                raise SpecError(names.repeated(key.span, f"`{axis.name}`", axes[axis.name].span))
            axes[axis.name] = axis
    if len(axes) < len(statement.over):
        raise SpecError
    _require_effect(axes, reached)
    if math.prod(len(axis.values) for axis in axes.values()) > MOST_POINTS:
        span, limit = statement.over[-1].value.span, f"{MOST_POINTS:,} points"
        raise SpecError(syntax.past_limit(span, "this sweep", limit, "take fewer values"))
    return tuple(axes.values())


def _require_effect(axes: dict[str, ir.Axis], reached: list[ir.Study | ir.Request]) -> None:
    """Refuses an axis that would overwrite a `?`, or that `effect` would overwrite."""
    nodes = ir.walk(tuple(reached)) if axes else ()
    entries = [node for node in nodes if isinstance(node, ir.Binding | ir.Parameter)]
    for entry in entries:
        if isinstance(entry.value, ir.Unknown) and entry.name in axes:
            raise SpecError(sweeps.swept_unknown(axes[entry.name].span, entry.name))
    stated = {entry.name for entry in entries if entry.value is not None}
    axis = axes.get("treatment")
    if axis and axis.parameter and "effect" in stated | axes.keys():
        remedy = "both set the effect of treatment, so keep one"
        raise SpecError(simulation.clashing_entries(axis.span, "treatment", "effect", remedy))


def _targets(reached: list[ir.Study | ir.Request], scope: Scope) -> Iterator[tuple[str, str, Type]]:
    nodes = list(ir.walk(tuple(reached)))
    for node in nodes:
        if isinstance(node, ir.Constant) and node.time_power is None:
            yield node.name, "constant", scope.checking.constant_types[node.name]
        elif isinstance(node, ir.Constant):
            yield node.name, "constant", Type("pause" if node.time_power else "number")
    for node in nodes:
        if isinstance(node, ir.Call) and node.kind in ("estimand", "recording"):
            word = word_of(node)
            for name in (binding.name for binding in node.arguments):
                if (type_ := word.type_of(name)).name != "result":
                    yield name, "argument", type_._replace(per_series=False)
            if word.reads("A", "B"):
                yield from ((time, "time", Type("occasion")) for time in "AB")
            if any(found.given for found in word.properties):
                yield "given", "given", Type("given")
            if word.every("simulates"):
                yield "population", "population", Type("population")
                for name, entry in library.word("options", "schedule").parameters.items():
                    yield name, "schedule", read_type(entry.type)


def _axis(
    key: tree.Expression,
    written: tree.Expression,
    targets: dict[str, tuple[str, Type]],
    scope: Scope,
) -> ir.Axis:
    name = key.text if isinstance(key, tree.Name) else ""
    parameter = None
    if name in targets and name != "population":
        replaces, type_ = targets[name]
    elif "population" in targets and (not name or is_parameter(name)):
        parameter, type_ = check_parameter(key, scope)
        name, replaces = parameter.name, "population"
    elif name:
        raise SpecError(
            sweeps.unknown_axis(key.span, name, sorted(targets.keys() - {"population"}))
        )
    else:
        raise SpecError(values.wrong_type(key.span, "what is swept", "a name", "`B in 3..9`"))
    type_ = type_._replace(solvable=False)
    points: tuple[ir.Value, ...]
    if replaces == "given":
        points = tuple(
            ir.Items(items=check_given(_listed(item), scope)) for item in _listed(written)
        )
    elif type_.list:
        points = tuple(check_value(item, type_, scope, f"`{name}`") for item in _listed(written))
    else:
        listed = check_value(written, type_._replace(list=True), scope, f"`{name}`")
        points = settle(listed).items
    if not points:
        raise SpecError(sweeps.no_axis(written.span))
    return ir.Axis(
        name=name,
        parameter=parameter,
        replaces=replaces,
        values=tuple(dict.fromkeys(points)),
        span=written.span,
    )


def _listed(written: tree.Expression) -> tuple[tree.Expression, ...]:
    return written.items if isinstance(written, tree.Items) else (written,)
