"""What a spec will estimate, and why that is identified. No data are read."""

import textwrap
from collections.abc import Iterator, Sequence

from sclang import ir
from sclang.diagnostics.phrases import code_list, printable
from sclang.identification.results import Identifier
from sclang.ir.spelling import as_requested, spell
from sclang.prose.grounds import Grounds, View, models_of, said
from sclang.prose.models import model_equation
from sclang.prose.scenes import doc_of
from sclang.prose.templates import Scene, qualified

WIDTH = 100


def explain_program(program: ir.Program) -> str:
    identifier = Identifier(program)
    results = (
        _result(f"{study.name}.{request.name}", Grounds(identifier, study, request, {}))
        for study in program.studies
        for request in study.requests
    )
    return "\n".join("\n".join(lines) + "\n" for lines in results)


def _result(name: str, grounds: Grounds) -> Iterator[str]:
    views = grounds.stages[-1]
    yield _wrapped(f"{name} = {as_requested(grounds.request)}", "", "    ")
    what = said("estimates", views) or [doc_of(grounds.identified)]
    if grounds.request.over:
        what.append(f"It is repeated {grounds.sweep()}.")
    if not grounds.identified.has_data:
        what.append("The study has no data, so this only names what to simulate.")
    yield _wrapped(" ".join([f"{grounds.title()}.", *what]), "  ", "  ")
    yield from _section("Equation", said("equation", views))
    left = " or ".join(said("modelled", views[:1])) or "Y"
    for model in models_of(views):
        yield from _section(f"Model {model.name}", model_equation(model, left))
    routes = [*_routes(stage) for stage in grounds.stages]
    yield from _section("Identification", [*said("identified", views), *routes], "- ")
    yield from _section("Rests on", grounds.rests_on(), "- ")


def _routes(views: Sequence[View]) -> Iterator[str]:
    """Which recording or design, with which claims, gives a point or bounds."""
    routes: dict[str, list[Scene]] = {}
    for identified, scene in views:
        design = identified.study.design
        rules = (*scene.word.every(kind) for kind in ("point", "bounds"))
        # Whether variance components give a point or bounds is known only from their values.
        if design is None or scene.word.every("without_data"):
            continue
        if not any(rule.given for rule in rules):
            continue
        by_recording = scene.word.reads("recording")
        recording = scene.names["recording"].name
        source = f"`recording {recording}`" if by_recording else f"`design {design.name}`"
        claims = code_list(dict.fromkeys(map(spell, identified.claims_used)))
        outcome = "only bounds" if identified.type.is_bounds else "a point"
        given = f"given {claims}" if claims else "with no claim"
        routes.setdefault(f"From {source}, {given}: {outcome}.", []).append(scene)
    for route, among in routes.items():
        yield qualified(route, among, [view.scene for view in views])


def _section(heading: str, lines: Sequence[str], bullet: str = "") -> Iterator[str]:
    if lines:
        yield f"\n  {heading}"
        yield from (_wrapped(line, f"    {bullet}", " " * 6) for line in dict.fromkeys(lines))


def _wrapped(text: str, first: str, rest: str) -> str:
    return textwrap.fill(
        printable(text), WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
