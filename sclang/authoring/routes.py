"""The claims under which an estimand is identified, in words."""

from collections.abc import Iterator

from sclang import ir
from sclang.checker.arguments import check_value
from sclang.checker.scope import Checking, Scope
from sclang.diagnostics.phrases import code_list
from sclang.identification.claims import need
from sclang.identification.rules import Evaluation
from sclang.vocabulary import library
from sclang.vocabulary.types import read_type

_OUTCOMES = {"point": "a point", "bounds": "bounds"}


def routes(word: library.Word) -> Iterator[tuple[str, str]]:
    """For each recording procedure or design, at the estimand's default arguments."""
    if not any(rule.given for kind in _OUTCOMES for rule in word.every(kind)):
        return
    kind = "recording" if word.reads("recording") else "design"
    alike: dict[str, list[str]] = {}
    for name in library.names(kind) if kind == "recording" else word.words("designs"):
        setting = {kind: ir.Call(kind=kind, name=name)}
        facts = {**_defaults(word), **setting, "study": ir.Study(name="", **setting)}
        if ways := "; ".join(dict.fromkeys(_ways(Evaluation(word, facts)))):
            alike.setdefault(ways, []).append(name)
    for ways, names in alike.items():
        yield f"With {code_list(names, 'or')}", ways


def _defaults(word: library.Word) -> dict[str, ir.Value]:
    scope = Scope(Checking(), "stdlib")
    return {
        name: own.default and check_value(own.default, read_type(own.type), scope, name)
        for name, own in word.parameters.items()
    }


def _ways(evaluation: Evaluation) -> Iterator[str]:
    for kind, outcome in _OUTCOMES.items():
        earlier: list[str] = []
        for rule in evaluation.applicable(kind):
            needs = [need(pattern, (), evaluation) for pattern in rule.given]
            claims = [own.example for own in needs]
            if any(own.optional for own in needs):
                yield "a point where the sums and any claims on `var(...)` fix it, and else bounds"
            elif earlier and set(earlier) < set(claims):
                yield f"tighter with {code_list(c for c in claims if c not in earlier)} too"
            else:
                yield f"{outcome} given {code_list(claims)}" if claims else outcome
            earlier = claims
