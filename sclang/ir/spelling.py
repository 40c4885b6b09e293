"""Checked values, spelt briefly for messages and labels. `interchange` writes true source."""

from collections.abc import Collection, Iterable
from typing import Any

from sclang.ir import values as ir
from sclang.ir.program import Program, Request


def spell(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case float() | int():
            return f"{value:.10g}"
        case str():
            return value if value.isidentifier() else f'"{value}"'
        case ir.Column(name=name):
            return name if name.isidentifier() else f"`{name}`"
        case ir.Constant(name=name) | ir.Model(name=name) | ir.Assumption(name=str(name)):
            return name
        case ir.Reference():
            return f"{value.study}.{value.name}"
        case ir.Items(items=items) | tuple(items):
            return f"[{', '.join(map(spell, items))}]"
        case ir.Node():
            return _spell_compound(value)
    return "none"


def _spell_compound(value: ir.Node) -> str:
    match value:
        case ir.Operation():
            return _spell_operation(value)
        case ir.Call():
            given = [binding for binding in value.arguments if binding.value is not None]
            bare = not given and value.kind != "estimand"
            return value.name if bare else f"{value.name}({_spell_bindings(given)})"
        case ir.Choice():
            cases = "; ".join(f"{_spell_label(label)} = {spell(v)}" for label, v in value.cases)
            return f"by {spell(value.column)} {{ {cases} }}"
        case ir.Term():
            return ":".join(map(_spell_factor, value.factors)) or "level"
        case ir.Facet():
            return " within ".join(filter(None, [value.name, ":".join(value.within)]))
        case ir.Sum():
            return _spell_sum(value)
        case ir.Formula():
            return _spell_formula(value)
        case ir.Assumption():
            return " and ".join(map(spell, value.claims))
        case ir.Claim():
            return spell_claim(value, _spell_limit(value))
    return "?"


def _spell_limit(claim: ir.Claim) -> str:
    if not isinstance(claim.limit, float):
        return spell(claim.limit)
    return f"{100 * claim.limit:g}%" if claim.subject.name == "P" else f"{claim.limit:g} s"


def spell_claim(claim: ir.Claim, limit: str) -> str:
    name, arguments = claim.subject.name, [spell(b.value) for b in claim.subject.arguments]
    if name == "P":
        arguments = [" < ".join(arguments) + " s"]
    subject = f"{name}({', '.join(arguments)})" if arguments else name
    if isinstance(claim.limit, ir.Sum):
        (subject,) = arguments
    return subject if claim.relation == "holds" else f"{subject} {claim.relation} {limit}"


def durations(program: Program) -> frozenset[str]:
    """The names that a sweep would give in seconds."""
    constants = [node for node in ir.walk(program) if isinstance(node, ir.Constant)]
    plain = {own.name for own in constants if own.time_power != 1}
    return frozenset({"active", "rest", "session", *(own.name for own in constants)} - plain)


def as_requested(request: Request, seconds: Collection[str] = ()) -> str:
    """A result's statement after its name, with only the names of what it sweeps."""
    given = ", ".join(map(spell, request.given))
    over = ", ".join(a.name + " (in seconds)" * (a.name in seconds) for a in request.over)
    return as_written(request.target) + (given and f" given {given}") + (over and f" over {over}")


def as_written(target: ir.Call | ir.Reference) -> str:
    """A result's call without its defaults."""
    if isinstance(target, ir.Reference):
        return target.name
    written = []
    for binding in (binding for binding in target.arguments if binding.span.line):
        value: Any = binding.value
        is_result = isinstance(value, ir.Reference) or getattr(value, "kind", "") == "estimand"
        leads = binding is target.arguments[0] and (is_result or isinstance(value, ir.Items))
        name = "" if leads or isinstance(value, ir.Model) else f"{binding.name} = "
        written.append(name + (as_written(value) if is_result else _briefly(value)))
    return f"{target.name}({', '.join(written)})"


def _briefly(value: ir.Value) -> str:
    if isinstance(value, ir.Items):
        return f"[{', '.join(map(_briefly, value.items))}]"
    return as_written(value) if isinstance(value, ir.Call) and value.arguments else spell(value)


def _spell_sum(total: ir.Sum) -> str:
    parts = []
    for term, weight in total.parts:
        name = f"var({term})" if total.of_variances else term
        factor = f"({spell(weight)})" if isinstance(weight, ir.Operation) else spell(weight)
        times = {"1": "", "-1": "-"}.get(factor, f"{factor} * ")
        parts.append(times + name if term else factor)
    return " + ".join(parts).replace("+ -", "- ")


def _spell_factor(factor: ir.Factor) -> str:
    name = factor.name
    if factor.is_column:
        name = spell(ir.Column(name=name))
    elif name == "decaying":
        name = "decaying(treatment)"
    return name if factor.power == 1 else f"{name}^{factor.power}"


def _spell_formula(formula: ir.Formula) -> str:
    if formula.over_facets:
        return f"{{ random {' + '.join(formula.over_facets)} }}"
    clauses = [f"fixed {' + '.join(map(spell, formula.fixed))}"]
    clauses += [f"random {' + '.join(map(spell, t))} by {level}" for level, t in formula.random]
    by_phase = "(by_phase = true)" if formula.errors.get("by_phase") else ""
    clauses.append(f"errors {formula.errors.name}{by_phase}")
    if formula.decay is not None:
        clauses.append(f"decay {spell(formula.decay)}")
    return f"{{ {'; '.join(clauses)} }}"


def _spell_label(value: object) -> str:
    if isinstance(value, ir.Items):
        return f"[{', '.join(map(_spell_label, value.items))}]"
    return f'"{value}"' if isinstance(value, str) else spell(value)


def _spell_operation(operation: ir.Operation) -> str:
    operator = operation.operator
    parts = [
        f"({spell(part)})"
        if isinstance(part, ir.Operation) and len(part.operands) > 1
        else _spell_label(part)
        for part in operation.operands
    ]
    if len(parts) == 2:
        return f" {operator} ".join(parts)
    return f"{operator}({parts[0]})" if operator.isidentifier() else operator + parts[0]


def _spell_bindings(bindings: Iterable[ir.Binding]) -> str:
    return ", ".join(f"{binding.name} = {spell(binding.value)}" for binding in bindings)
