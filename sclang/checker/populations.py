"""Checks the entries of a `population`: what each one sets, and the type of its value."""

from sclang import ir
from sclang.checker.arguments import check_value
from sclang.checker.models import LEVELS, check_term
from sclang.checker.scope import Scope
from sclang.diagnostics import SpecError, names, simulation
from sclang.ir.spelling import spell
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.types import Type

_DEPENDENCE = {"autocorrelation": "correlation", "moving_average": "correlation", "decay": "rate"}
_SCATTERS = ("error", "treated_error", "duration", "interim")
_STREAM_PARTS = ("baseline", "treatment", "trend", "treatment_trend")


def check_population(table: tree.Table, scope: Scope) -> tuple[ir.Parameter, ...]:
    found: dict[str, ir.Parameter] = {}
    for key, written in table.entries:
        with scope.log.catching():
            parameter, type_ = check_parameter(key, scope)
            if parameter.name in found:
                first = found[parameter.name].span
                raise SpecError(names.repeated(key.span, f"`{parameter.name}`", first))
            value = check_value(written, type_, scope, f"`{parameter.name}`")
            found[parameter.name] = parameter.model_copy(update={"value": value})
    if len(found) < len(table.entries):
        raise SpecError
    if not found:
        raise SpecError(
            names.missing_entries(table.keyword.span, "population", ["var(error)"], "1")
        )
    return tuple(found[name] for name in sorted(found))


def is_parameter(name: str) -> bool:
    return name in _DEPENDENCE or library.declares("term", name)


def check_parameter(key: tree.Expression, scope: Scope) -> tuple[ir.Parameter, Type]:
    """A parameter that has no value yet."""

    def parameter(name: str, type_name: str, **fields: object) -> tuple[ir.Parameter, Type]:
        made = ir.Parameter(name=name, type=type_name, span=key.span, **fields)
        return made, Type(type_name, solvable=len(made.terms) == 1 and made.level is None)

    match key:
        case tree.Name(text=name) if name in _DEPENDENCE:
            return parameter(name, _DEPENDENCE[name])
        case tree.Call(name=tree.Name(text="duration" | "interim" as period), arguments=(about,)):
            part = check_value(about.value, Type("one_of", _STREAM_PARTS), scope, "this")
            kind = "distribution" if part in _STREAM_PARTS[:2] else "number"
            return parameter(f"{period}({part})", kind)
        case tree.Call(
            name=tree.Name(text="var"), arguments=(tree.Argument(None, tree.Name(text=name)),)
        ) if name in _SCATTERS:
            return parameter(f"var({name})", "positive" if "error" in name else "variance")
        case tree.Call(
            name=tree.Name(text="var"),
            arguments=(
                tree.Argument(None, tree.Name(text="duration" | "interim" as period)),
                tree.Argument(tree.Name(text="by"), written),
            ),
        ):
            level = str(check_value(written, Type("one_of", LEVELS), scope, "`by`"))
            return parameter(f"var({period}, by = {level})", "variance", level=level)
        case tree.Call(name=tree.Name(text="var" | "cov" as kind)):
            terms, level = _varying(key, scope)
            listed = ", ".join(
                [*dict.fromkeys(terms.values()), f"by = {level}"][: -1 if level == "case" else None]
            )
            pair = (*terms, *terms)[:2]
            return parameter(
                f"{kind}({listed})",
                "variance" if kind == "var" else "number",
                terms=pair,
                level=level,
            )
    term, name = _term(key, scope)
    return parameter(name, "number", terms=(term,))


def _varying(call: tree.Call, scope: Scope) -> tuple[dict[ir.Term, str], str]:
    level = "case"
    terms = []
    for name, written in call.arguments:
        if name is None:
            terms.append(_term(written, scope))
        elif name.text == "by":
            level = str(check_value(written, Type("one_of", LEVELS), scope, "`by`"))
        else:
            raise SpecError(simulation.not_a_parameter(call.span))
    if not len(dict(terms)) == len(terms) == 1 + (call.name.text == "cov"):
        raise SpecError(simulation.not_a_parameter(call.span))
    return dict(sorted(terms, key=lambda pair: pair[1])), level


def _term(written: tree.Expression, scope: Scope) -> tuple[ir.Term, str]:
    if isinstance(written, tree.Call) and written.name.text == "decaying" and written.arguments[1:]:
        raise SpecError(simulation.decay_in_term(written.span))
    term = check_term(written, scope)
    if term is None or any(factor.is_column for factor in term.factors):
        raise SpecError(simulation.not_a_parameter(written.span))
    return term, spell(term)
