"""A model in words, and as an equation."""

from collections.abc import Iterable

from sclang import ir
from sclang.diagnostics.phrases import code_list, listing
from sclang.prose.wording import wording

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def model_sentence(model: ir.Model) -> str:
    formula = model.formula
    if formula.over_facets:
        return f"The model `{model.name}` has a variance for {code_list(formula.over_facets)}."
    parts = [f"The model `{model.name}` has {_terms(formula.fixed, 'words')}"]
    if formula.decay is not None:
        parts[0] += f", with the decay fixed at {formula.decay:g}"
    for level, terms in formula.random:
        verb = "varies" if len(terms) == 1 else "vary"
        units = level if level == "series" else f"{level}s"
        parts.append(f"{_terms(terms, 'varying')} {verb} between {units}")
    errors = wording("errors", formula.errors.name)["words"]
    by_phase = bool(formula.errors.get("by_phase"))
    parts.append(errors + ", with a variance for each condition" * by_phase)
    return "; ".join(parts) + "."


def model_equation(model: ir.Model, left: str) -> list[str]:
    """`left` is `Y`, or a function of its mean. The last line says what the symbols are."""
    formula = model.formula
    if formula.over_facets:
        return [f"Y = mean + {' + '.join(f'u[{term}]' for term in formula.over_facets)} + e"]
    terms = list(dict.fromkeys([*formula.fixed, *(*own for _, own in formula.random)]))
    summands = []
    for number, term in enumerate(terms):
        index = str(number).translate(_SUBSCRIPTS)
        parts = [f"β{index}"] * (term in formula.fixed)
        parts += [f"u{index}[{level}]" for level, own in formula.random if term in own]
        coefficient = parts[0] if len(parts) == 1 else f"({' + '.join(parts)})"
        summands.append("·".join([coefficient, *map(_symbol, term.factors)]))
    has_error = left == "Y" or formula.errors.name != "independent"
    names = dict.fromkeys(factor.name for factor in formula.factors if not factor.is_column)
    legend = [wording("term", name)["legend"] for name in names]
    legend += ["each u is normal with mean 0"] * bool(formula.random)
    legend += [wording("errors", formula.errors.name)["legend"]] * has_error
    return [f"{left} = {' + '.join(summands + ['e'] * has_error)}", "where " + "; ".join(legend)]


def _symbol(factor: ir.Factor) -> str:
    symbol = factor.name if factor.is_column else wording("term", factor.name)["symbol"]
    return symbol if factor.power == 1 else f"{symbol}^{factor.power}"


def _terms(terms: Iterable[ir.Term], field: str) -> str:
    return listing((_term(term, field) for term in terms), most=30)


def _term(term: ir.Term, field: str) -> str:
    if not term.factors:
        return wording("term", "level")[field]
    if len(term.factors) > 1:
        return (
            f"the interaction of {' with '.join(_factor(own, 'varying') for own in term.factors)}"
        )
    return _factor(term.factors[0], field)


def _factor(factor: ir.Factor, field: str) -> str:
    if factor.power > 1:
        field = "varying"
    words = f"`{factor.name}`" if factor.is_column else wording("term", factor.name)[field]
    return {1: words, 2: f"the square of {words}"}.get(
        factor.power, f"power {factor.power} of {words}"
    )
