"""Checks `model` blocks, and puts their terms in a standard order."""

from collections import Counter
from itertools import product

from sclang import ir
from sclang.checker.arguments import check_call, check_value
from sclang.checker.facets import check_facet_model, is_over_facets
from sclang.checker.scope import Definition, Scope
from sclang.diagnostics import NOWHERE, Span, SpecError, models, names, values
from sclang.diagnostics.phrases import near_spelling
from sclang.ir.spelling import spell
from sclang.ir.values import INDEPENDENT
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.types import Type

LEVELS = ("cluster", "case", "series")
HIGHEST_POWER = 6
MOST_TERMS = 50


def check_model_name(written: tree.Expression, scope: Scope, what: str) -> ir.Model:
    if not isinstance(written, tree.Name):
        raise SpecError(values.wrong_type(written.span, what, "the name of a model", "`MB1`"))
    if (definition := scope.find("model", written)) is None:
        raise SpecError(names.unknown(written.span, written.text, "model", scope.visible("model")))
    return check_model(definition)


def check_model(definition: Definition) -> ir.Model:
    statement, scope = definition.statement, definition.scope
    assert isinstance(statement, tree.Model)
    if is_over_facets(statement, scope):
        return check_facet_model(statement)
    builder = _FormulaBuilder(scope)
    added = 0
    for clause in statement.clauses:
        with scope.log.catching():
            builder.add(clause)
            added += 1
    if added < len(statement.clauses):
        raise SpecError
    if ir.Term() not in builder.fixed:
        raise SpecError(models.no_level(statement.name.span, statement.name.text))
    span = NOWHERE if scope.label == "stdlib" else statement.name.span
    return ir.Model(name=statement.name.text, formula=builder.formula(span))


def check_term(written: tree.Expression, scope: Scope) -> ir.Term | None:
    """None if what is written is several terms."""
    terms = _FormulaBuilder(scope).terms(written)
    return terms[0] if len(terms) == 1 else None


class _FormulaBuilder:
    def __init__(self, scope: Scope) -> None:
        self.fixed: tuple[ir.Term, ...] = ()
        self._random: dict[str, tuple[ir.Term, ...]] = {}
        self._errors = INDEPENDENT
        self._decay: ir.Value = None
        self._seen: dict[str, Span] = {}
        self._scope = scope

    def formula(self, span: Span) -> ir.Formula:
        random = tuple((level, self._random[level]) for level in LEVELS if level in self._random)
        return ir.Formula(
            fixed=self.fixed, random=random, errors=self._errors, decay=self._decay, span=span
        )

    def add(self, clause: tree.Clause) -> None:
        keyword = clause.keyword
        if keyword.text == "random":
            if clause.level is None:
                raise SpecError(models.no_random_level(keyword.span))
            level = check_value(clause.level, Type("one_of", LEVELS), self._scope, "the level")
            self._once(f"`random ... by {level}`", keyword.span)
            self._random[str(level)] = self._term_list(clause.value)
            return
        self._once(f"`{keyword.text}`", keyword.span)
        if clause.level is not None:
            remedy = (
                "only `random` takes `by`; for a variance per phase write `ar1(by_phase = true)`"
            )
            raise SpecError(names.misplaced(clause.level.span, "by", "here", remedy))
        if keyword.text == "fixed":
            self.fixed = self._term_list(clause.value)
        else:
            self._errors = check_call(clause.value, "errors", self._scope)

    def _once(self, what: str, span: Span) -> None:
        if what in self._seen:
            raise SpecError(names.repeated(span, what, self._seen[what]))
        self._seen[what] = span

    def _term_list(self, written: tree.Expression) -> tuple[ir.Term, ...]:
        terms = sorted(set(self.terms(written)), key=_standard_order)
        for term in terms:
            if (lower := _with_less_trend(term)) is not None and lower not in terms:
                raise SpecError(models.missing_lower_term(written.span, spell(term), spell(lower)))
        return tuple(terms)

    def terms(self, written: tree.Expression) -> list[ir.Term]:
        match written:
            case tree.Operation(operator="+", operands=(left, right)):
                return self.terms(left) + self.terms(right)
            case tree.Operation(operator=":", operands=(left, right)):
                pairs = list(product(self.terms(left), self.terms(right)))
                if len(pairs) <= MOST_TERMS:
                    return [_product(first.factors + second.factors) for first, second in pairs]
            case tree.Operation(operator="^", operands=(base, tree.Number(value=power, unit=None))):
                terms = self.terms(base)
                if len(terms) == 1 and power in range(1, HIGHEST_POWER + 1):
                    return [_product(terms[0].factors * int(power))]
            case tree.Name() | tree.Call():
                return [_product(self._factors(written))]
        raise SpecError(models.not_a_term(written.span))

    def _factors(self, written: tree.Name | tree.Call) -> tuple[ir.Factor, ...]:
        if isinstance(written, tree.Name) and (
            written.in_backticks or not library.declares("term", written.text)
        ):
            near = near_spelling(written.text, library.names("term"), closeness=0.8)
            if near and not written.in_backticks:
                raise SpecError(models.misspelt_term(written.span, written.text, near))
            return (ir.Factor(name=written.text, is_column=True),)
        call = check_call(written, "term", self._scope)
        if (decay := call.get("decay")) is not None:
            if self._decay is not None and self._decay != decay:
                raise SpecError(names.repeated(written.span, "`decay`", self._seen["decay"]))
            self._decay, self._seen["decay"] = decay, written.span
        return () if call.name == "level" else (ir.Factor(name=call.name),)


def _product(factors: tuple[ir.Factor, ...]) -> ir.Term:
    powers: Counter[tuple[bool, str]] = Counter()
    for factor in factors:
        powers[factor.is_column, factor.name] += factor.power
    if (False, "treatment") in powers:  # It is 0 or 1, so its powers are itself.
        powers[False, "treatment"] = 1
    return ir.Term(
        factors=tuple(
            ir.Factor(name=name, power=power, is_column=is_column)
            for (is_column, name), power in sorted(powers.items())
        )
    )


def _standard_order(term: ir.Term) -> tuple[int, list[tuple[int, str, int]]]:
    known = library.names("term")
    return len(term.factors), [
        (len(known) if factor.is_column else known.index(factor.name), factor.name, factor.power)
        for factor in term.factors
    ]


def _with_less_trend(term: ir.Term) -> ir.Term | None:
    trend = next((f for f in term.factors if f.name == "trend" and not f.is_column), None)
    if trend is None:
        return None
    others = tuple(factor for factor in term.factors if factor is not trend)
    return _product(others + (ir.Factor(name="trend"),) * (trend.power - 1))
