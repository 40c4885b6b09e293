"""Values as source, with their units, and the definitions that they need.

The values may be unchecked. Whatever can be written is, and the checker then judges it.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import count, product

from sclang import ir
from sclang.checker.arguments import default_of
from sclang.checker.models import check_model_name
from sclang.checker.quantities import ARITHMETIC, COLUMN_FUNCTIONS
from sclang.checker.scope import Checking, Scope
from sclang.diagnostics import NOWHERE, SpecError, interchange
from sclang.interchange import tokens
from sclang.ir.values import INDEPENDENT
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.hosted import Hosted
from sclang.vocabulary.types import NUMERIC, Type, read_type

PLAIN, DURATION = Type("number"), Type("pause")
_INFIX = (*ARITHMETIC, "==", "!=", "<", "<=", ">", ">=", "in", "not in", "and", "or")
_PREFIX = ("+", "-", "not")

# The types of the things that a sweep could replace, by `constant` or `argument` and name.
type Targets = dict[tuple[str, str], Type]


class Writer:
    """Writes the values of one study. `swept` are the names of the axes that reach it."""

    def __init__(self, study: ir.Study, swept: Collection[str], hosted: Mapping[str, Hosted]):
        self.definitions: dict[tuple[str, str], str] = {}
        self.targets: Targets = {}
        self.shows_defaults = False
        self._study, self._swept, self._hosted = study.name, swept, hosted
        self._constants = {n.name for n in ir.walk(study) if isinstance(n, ir.Constant)}
        self._results = {request.name for request in study.requests} - self._constants
        self._lets: dict[tuple[str, str], str] = {}
        self._powers: dict[int, set[int]] = {}
        self._numbers = count(2)

    def value(self, value: object, type_: Type = PLAIN, power: int | None = None) -> str:
        """`power` is that of time in a number, if it is not the type's own."""
        if power is None:
            power = int(type_.name in NUMERIC and NUMERIC[type_.name].is_duration)
        match value:
            case bool():
                return str(value).lower()
            case float():
                return tokens.number(value, power == 1)
            case str():
                is_word = type_.name in ("one_of", "flag") or library.names(type_.name)
                return value if is_word and tokens.is_name(value) else tokens.quoted(value)
            case ir.Items(items=items) | tuple(items):
                return f"[{', '.join(self.value(item, type_) for item in items)}]"
            case ir.Constant():
                return self._constant(value, type_, power)
            case ir.Operation():
                return self._operation(value, power)
            case ir.Call():
                is_result = type_.name == "result" or type_.or_result
                return self.call(value, value.kind or ("estimand" if is_result else type_.name))
        return self._other(value)

    def call(self, call: ir.Call, kind: str) -> str:
        arguments = ", ".join(f"{name} = {text}" for name, text in self.arguments(call, kind))
        return tokens.name(call.name) + f"({arguments})" * bool(arguments or kind == "estimand")

    def arguments(self, call: ir.Call, kind: str) -> Iterable[tuple[str, str]]:
        """One that has its default is left out, or it might be reported as having no effect."""
        word = self._word(kind, call.name)
        declared = word.parameters if word else {}
        for name, parameter in declared.items() if kind in ("estimand", "recording") else ():
            self.targets.setdefault(("argument", name), read_type(parameter.type))
        for binding in (binding for binding in call.arguments if binding.value is not None):
            known = declared.get(binding.name)
            if self.shows_defaults or not (known and _is_default(binding.value, known)):
                type_ = read_type(known.type) if known else PLAIN
                yield tokens.name(binding.name), self.value(binding.value, type_)

    def column(self, name: str) -> str:
        return tokens.column(name, self._constants)

    def _word(self, kind: str, name: str) -> library.Word | None:
        if kind == "estimand" and name in self._hosted:
            return self._hosted[name].word
        return (
            library.word(kind, name) if kind != "model" and library.declares(kind, name) else None
        )

    def _other(self, value: object) -> str:
        match value:
            case ir.Column():
                return self.column(value.name)
            case ir.Unknown():
                return "?"
            case ir.Reference():
                is_own = value.study == self._study and value.name in self._results
                return f"{tokens.name(value.study)}." * (not is_own) + tokens.name(value.name)
            case ir.Facet():
                within = ":".join(map(self.column, value.within))
                return self.column(value.name) + (within and f" within {within}")
            case ir.Sum():
                return self._sum(value)
            case ir.Model():
                return self._model(value)
            case ir.Assumption(name=None) if value.claims:
                return " and ".join(map(self._claim, value.claims))
            case ir.Assumption(name=str(name)):
                claims = "; ".join(map(self._claim, value.claims))
                self.definitions.setdefault(("assume", name), f"assume {name} {{ {claims} }}")
                return tokens.name(name)
        raise SpecError(interchange.misplaced(getattr(value, "node", "null")))

    def _constant(self, constant: ir.Constant, type_: Type, power: int) -> str:
        name, value = tokens.name(constant.name), constant.value
        if isinstance(value, ir.Items) and len(value.items) == 1:  # As other uses may have it.
            value = value if isinstance(value.items[0], ir.Constant) else value.items[0]
        power = power if constant.time_power is None else constant.time_power
        text = self.value(value, type_, power)
        is_number = type_.name in NUMERIC and not type_.list
        self.targets.setdefault(
            ("constant", name), (DURATION if power else PLAIN) if is_number else type_
        )
        if (name, text) not in self._lets:
            # A study's own `let` may have hidden another of that name, which a model still uses.
            own = name if ("let", name) not in self.definitions else self._fresh(name)
            self._lets[name, text], self.definitions["let", own] = own, f"let {own} = {text}"
        return self._lets[name, text]

    def _fresh(self, name: str) -> str:
        if name in self._swept:
            raise SpecError(interchange.two_values(name))
        return next(
            own
            for number in self._numbers
            if (own := f"{name}__{number}") not in self._constants and own not in self._swept
        )

    def _operation(self, operation: ir.Operation, power: int) -> str:
        operator, operands = operation.operator, operation.operands
        if len(operands) == 1 and operator in COLUMN_FUNCTIONS:
            return f"{operator}({self.value(operands[0])})"
        if operator not in {1: _PREFIX, 2: _INFIX}.get(len(operands), ()):
            raise SpecError(interchange.unknown_operator(operator, len(operands)))
        powers = self._splits(operation).get(power, (0,) * len(operands))
        *left, right = map(self._operand, operands, powers, strict=True)
        return " ".join([*left, operator, right])

    def _operand(self, value: ir.Value, power: int = 0) -> str:
        text = self.value(value, PLAIN, power)
        is_compound = isinstance(value, ir.Operation) and value.operator not in COLUMN_FUNCTIONS
        return f"({text})" if is_compound or text.startswith("-") else text

    def _splits(self, operation: ir.Operation) -> dict[int, tuple[int, ...]]:
        """Numbers have lost their units. For each power of time, one way to get it from them."""
        operator = operation.operator
        found: dict[int, tuple[int, ...]] = {}
        for powers in product(*(sorted(self._possible(own)) for own in operation.operands[:2])):
            if operator in ("*", "/") and len(powers) == 2:
                found[powers[0] + (powers[1] if operator == "*" else -powers[1])] = powers
            elif operator in ("+", "-") and len(set(powers)) == 1:
                found[powers[0]] = powers
        return found

    def _possible(self, value: ir.Value) -> set[int]:
        match value:
            case float():
                return {0, 1}
            case ir.Constant(time_power=None):
                return self._possible(value.value)
            case ir.Constant(time_power=int(power)):
                return {power}
            case ir.Operation(operator=operator) if operator in COLUMN_FUNCTIONS:
                return {COLUMN_FUNCTIONS[operator]}
            case ir.Operation():
                if id(value) not in self._powers:
                    self._powers[id(value)] = {p for p in self._splits(value) if abs(p) < 4} or {0}
                return self._powers[id(value)]
        return {0}

    def _sum(self, total: ir.Sum) -> str:
        text, after_constant = "", False
        for term, weight in total.parts[::-1]:
            own = self._operand(weight)
            if term:
                named = f"var({self._crossed(term)})" if total.of_variances else self._crossed(term)
                own = named if own == "1" else f"{own} * {named}"
            # Two constants that lead a sum would be read as one.
            text = f"({text})" if after_constant and not term else text
            text, after_constant = own + (text and f" + {text}"), not term
        return text or "0"

    def _crossed(self, term: str) -> str:
        return ":".join(map(self.column, term.split(":")))

    def _claim(self, claim: ir.Claim) -> str:
        subject = claim.subject
        word = self._word("claim", subject.name)
        if subject.name == "P":
            period = self.value(subject.get("period"), Type("one_of"))
            text = f"P({period} < {self.value(subject.get('below'), DURATION)})"
        elif subject.name == "var":
            text = self.value(subject.get("terms"))
        else:
            text = self.call(subject, "claim")
        if claim.relation == "holds":
            return text
        type_ = next(map(Type, word.words("limit") if word else ()), PLAIN)
        return f"{text} {claim.relation} {self.value(claim.limit, type_)}"

    def _model(self, model: ir.Model) -> str:
        name, formula = tokens.name(model.name), model.formula
        if ("model", name) not in self.definitions:
            clauses = [f"fixed {self._terms(formula.fixed, formula)}"] if formula.fixed else []
            for level, terms in formula.random:
                clauses.append(f"random {self._terms(terms, formula)} by {tokens.name(level)}")
            if formula.over_facets:
                clauses.append(f"random {' + '.join(map(self._crossed, formula.over_facets))}")
            if formula.errors != INDEPENDENT:
                clauses.append(f"errors {self.call(formula.errors, 'errors')}")
            lead = "# From the library: " * _is_library_model(model)
            self.definitions["model", name] = f"{lead}model {name} {{ {'; '.join(clauses)} }}"
        return name

    def _terms(self, terms: tuple[ir.Term, ...], formula: ir.Formula) -> str:
        def factor(own: ir.Factor) -> str:
            text = tokens.in_backticks(own.name) if own.is_column else tokens.name(own.name)
            if text == "decaying":
                decay = "" if formula.decay is None else f", decay = {self.value(formula.decay)}"
                text = f"decaying(treatment{decay})"
            return text if own.power == 1 else f"{text}^{own.power}"

        return " + ".join(":".join(map(factor, term.factors)) or "level" for term in terms)


def _is_default(value: ir.Value, parameter: tree.Parameter) -> bool:
    default = default_of(parameter, Checking())
    return type(value) is type(default) and value == default


def _is_library_model(model: ir.Model) -> bool:
    return library.declares("model", model.name) and model == check_model_name(
        tree.Name(NOWHERE, model.name), Scope(Checking(), "stdlib"), "a model"
    )
