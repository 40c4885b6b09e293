"""Checks `estimate`, `check`, `power` and `sensitivity` statements, apart from their sweeps."""

from sclang import ir
from sclang.checker.arguments import check_call
from sclang.checker.claims import check_given
from sclang.checker.scope import Definition, Scope
from sclang.diagnostics import SpecError, names, sweeps, values
from sclang.syntax import tree
from sclang.vocabulary import library

# Each takes as long as the spec is, and one renaming can leave a wrong name in every study.
MOST_WIDE_SEARCHES = 20


def check_request(definition: Definition) -> ir.Request:
    statement, scope = definition.statement, definition.scope
    assert isinstance(statement, tree.Result)
    if not definition.checked:
        with scope.checking.expanding(definition, statement.name.span):
            target = given = None
            with scope.log.catching():
                target = check_target(statement.value, scope)
            with scope.log.catching():
                given = check_given(statement.given, scope)
        definition.checked = True
        if target is not None and given is not None:
            definition.request = ir.Request(
                name=statement.name.text,
                keyword=statement.keyword.text,
                target=target,
                given=given,
                span=statement.value.span,
            )
    if definition.request is None:
        raise SpecError
    return definition.request


def check_target(written: tree.Expression, scope: Scope) -> ir.Call | ir.Reference:
    """A call of an estimand, or the name of another result."""
    match written:
        case tree.Call():
            return check_call(written, "estimand", scope)
        case tree.Member(owner=owner, name=name):
            if owner.text not in scope.checking.studies:
                known = scope.checking.studies
                raise SpecError(names.unknown(owner.span, owner.text, "study", known))
            return _reference(name, scope.checking.studies[owner.text], scope)
        case tree.Name():
            return _reference(written, scope, scope)
    example = "`bc_smd(MB1)`, or the name of another result"
    raise SpecError(values.wrong_type(written.span, "this", "a result", example))


def _reference(name: tree.Name, owner: Scope, scope: Scope) -> ir.Reference:
    definition = owner.find("result", name)
    is_estimand = library.declares("estimand", name.text) or name.text in scope.checking.hosted
    if is_estimand and (definition is None or scope.checking.is_open(definition)):
        example = f"`{name.text}()`"
        raise SpecError(
            values.wrong_type(name.span, "an estimand", "followed by brackets", example)
        )
    if definition is None:
        raise SpecError(names.unknown(name.span, name.text, "result", _could_mean(name, owner)))
    assert isinstance(definition.statement, tree.Result)
    if definition.statement.over:
        raise SpecError(sweeps.sweep_as_input(name.span, name.text))
    check_request(definition)
    return ir.Reference(study=owner.label, name=name.text)


def _could_mean(name: tree.Name, owner: Scope) -> list[str]:
    """The results to suggest for an unknown name."""
    checking, own = owner.checking, owner.visible("result")
    checking.wide_searches += 1
    if checking.wide_searches > MOST_WIDE_SEARCHES and own:
        return own
    others = [
        f"{study}.{result}"
        for study, other in checking.studies.items()
        if other is not owner
        for kind, result in other.definitions
        if kind == "result"
    ]
    return [found for found in others if found.endswith(f".{name.text}")] or own + others
