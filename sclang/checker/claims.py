"""Checks `assume` blocks and the claims after `given`."""

from collections.abc import Sequence

from sclang import ir
from sclang.checker.arguments import check_call
from sclang.checker.quantities import check_number
from sclang.checker.scope import Definition, Scope
from sclang.checker.variances import check_variance_claim, mentions_variance
from sclang.diagnostics import SpecError, claims, names
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.types import Type

# Strict and weak limits give the same bounds.
_AT_MOST = {"<": (True,), "<=": (True,), ">": (False,), ">=": (False,), "==": (False, True)}


def check_given(written: Sequence[tree.Expression], scope: Scope) -> tuple[ir.Assumption, ...]:
    checked = []
    for item in written:
        with scope.log.catching():
            if isinstance(item, tree.Name) and not library.declares("claim", item.text):
                if (definition := scope.find("assume", item)) is None:
                    known = scope.visible("assume") + library.names("claim")
                    raise SpecError(names.unknown(item.span, item.text, "assumption", known))
                checked.append(check_assume(definition))
            else:
                checked.append(ir.Assumption(name=None, claims=tuple(_claims(item, scope))))
    if len(checked) < len(written):
        raise SpecError
    return tuple(checked)


def check_assume(definition: Definition) -> ir.Assumption:
    statement, scope = definition.statement, definition.scope
    assert isinstance(statement, tree.Assume)
    if library.declares("claim", statement.name.text):
        raise SpecError(claims.named_like_claim(statement.name.span, statement.name.text))
    checked = []
    for written in statement.claims:
        with scope.log.catching():
            checked.append(_claims(written, scope))
    if len(checked) < len(statement.claims):
        raise SpecError
    found = tuple(*group for group in checked)
    return ir.Assumption(name=statement.name.text, claims=found)


def _claims(written: tree.Expression, scope: Scope) -> list[ir.Claim]:
    match written:
        case tree.Operation(operator="and"):
            return [*_claims(part, scope) for part in written.operands]
        case _ if mentions_variance(written):
            return [check_variance_claim(written, scope)]
        case tree.Operation(operator=operator) if operator in _AT_MOST:
            return _limits(written, scope)
        case tree.Name() | tree.Call():
            subject, _ = _subject(written, scope)
            if _limit_type(subject) is None:
                return [ir.Claim(subject=subject, span=written.span)]
    raise SpecError(claims.not_a_claim(written.span))


def _limits(written: tree.Operation, scope: Scope) -> list[ir.Claim]:
    left, right = written.operands
    swapped = _looks_like_subject(right, scope) and not _looks_like_subject(left, scope)
    about, number = (right, left) if swapped else (left, right)
    if not isinstance(about, tree.Name | tree.Call):
        raise SpecError(claims.not_a_claim(written.span))
    subject, complement = _subject(about, scope)
    if (type_ := _limit_type(subject)) is None:
        raise SpecError(claims.not_a_claim(written.span))
    limit = check_number(number, type_, scope, f"a limit on `{subject.name}`")
    if complement:
        limit = ir.Operation(operator="-", operands=(1.0, limit), span=number.span)
    return [
        ir.Claim(
            subject=subject,
            relation="<=" if at_most ^ swapped ^ complement else ">=",
            limit=limit,
            span=written.span,
        )
        for at_most in _AT_MOST[written.operator]
    ]


def _looks_like_subject(written: tree.Expression, scope: Scope) -> bool:
    if isinstance(written, tree.Name):
        return library.declares("claim", written.text) or written.text not in scope.visible("let")
    return isinstance(written, tree.Call)


def _subject(written: tree.Name | tree.Call, scope: Scope) -> tuple[ir.Call, bool]:
    """`P(interim < t)` is the call `P(interim, t)`; `P(interim > t)` is its complement."""
    match written:
        case tree.Call(
            name=tree.Name(text="P"),
            arguments=(tree.Argument(None, tree.Operation(operator=sign, operands=operands)),),
        ) if sign in ("<", "<=", ">", ">="):
            arguments = tuple(tree.Argument(None, operand) for operand in operands)
            return check_call(written._replace(arguments=arguments), "claim", scope), ">" in sign
        case tree.Call(name=tree.Name(text="P")):
            raise SpecError(claims.not_a_claim(written.span))
    return check_call(written, "claim", scope), False


def _limit_type(subject: ir.Call) -> Type | None:
    return next(map(Type, library.word("claim", subject.name).words("limit")), None)
