"""What a result is, what it rests on, and how it is computed: all that needs no figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from sclang import ir
from sclang.diagnostics.phrases import code_list, listing
from sclang.identification.estimands import Identified
from sclang.identification.results import Identifier, Point, Setting
from sclang.identification.settling import settle
from sclang.ir.spelling import spell
from sclang.prose.models import model_sentence
from sclang.prose.scenes import Units, doc_of, own_phrase, scene_of
from sclang.prose.templates import (
    Scene,
    Where,
    capital,
    in_words,
    passage,
    phrase,
    qualified,
    uncapital,
)
from sclang.prose.wording import wording
from sclang.rows import Row
from sclang.vocabulary import library

MOST_POINTS = 200

type RowsByResult = Mapping[str, Sequence[Row]]


class View(NamedTuple):
    """One recording procedure of one study, at one point of a sweep."""

    identified: Identified
    scene: Scene


class Grounds:
    """`stages` hold the views of each estimand involved, ending with the result's own."""

    def __init__(
        self, identifier: Identifier, study: ir.Study, request: ir.Request, rows: RowsByResult
    ) -> None:
        self.request, self._rows = request, rows
        reference = ir.Reference(study=study.name, name=request.name)
        self._own_rows = _by_point(rows.get(f"{study.name}.{request.name}", ()))
        asked = [(identifier.at(reference, point), _where(point)) for point in _outline(request)]
        self.identified = asked[0][0]
        self.stages = list(self._stages(asked, is_own=True))

    def title(self) -> str:
        over = code_list(axis.name for axis in self.request.over)
        names = dict.fromkeys(own_phrase(view.identified, "name") for view in self.stages[-1])
        return capital(listing(names, "or")) + (over and f", by {over}")

    def rests_on(self) -> tuple[str, ...]:
        return _once(*rests_on(views) for views in self.stages)

    def methods(self) -> str:
        said = [*_methods(views) for views in self.stages]
        if self.request.over:
            said.append(f"The analysis was repeated {self.sweep()}.")
        return " ".join(_once(said))

    def sweep(self) -> str:
        axes = [_axis(axis) for axis in self.request.over]
        return f"for {'every combination of ' * (len(axes) > 1)}{', and '.join(axes)}"

    def _stages(
        self, asked: Sequence[tuple[Identified, Where]], is_own: bool = False
    ) -> Iterator[list[View]]:
        inputs: dict[str, list[tuple[Identified, Where]]] = {}
        for identified, where in asked:
            for own in identified.inputs:
                inputs.setdefault(own.call.name, []).append((own, {**where, "": own.study.name}))
        for alike in inputs.values():
            yield from self._stages(alike)
        views = []
        for identified, where in asked:
            if is_own:
                rows: Sequence[Row] = self._own_rows.get(tuple(where.values()), ())
            else:  # An input's own rows say nothing of what a sweep makes of it.
                rows = () if self.request.over else self._rows.get(identified.label, ())
            views += [View(own, scene_of(own, rows, where)) for own in identified.by_recording()]
        yield views


def said(field: str, views: Sequence[View]) -> list[str]:
    return passage("estimand", views[0].identified.call.name, field, [v.scene for v in views])


def of_study(kind: str, field: str, views: Sequence[View]) -> Iterator[str]:
    """What the wording of the studies' designs, recordings or schemes says."""
    if not wording("estimand", views[0].identified.call.name).get("of_study", True):
        return
    scenes: dict[str, list[Scene]] = {}
    for identified, scene in views:
        if kind != "scheme" or "assignment" in identified.names_read:
            value = getattr(identified.study, "assignment" if kind == "scheme" else kind)
            calls: list[Any] = (
                [own for _, own in value.cases] if isinstance(value, ir.Choice) else [value]
            )
            for call in filter(None, calls):
                own = Scene(scene.word, scene.names | {kind: call}, scene.speakers, scene.where)
                scenes.setdefault(call.name, []).append(own)
    for name, among in scenes.items():
        for at, line in enumerate(passage(kind, name, field, among)):
            yield line if at else qualified(line, among, [view.scene for view in views])


def models_of(views: Sequence[View]) -> list[ir.Model]:
    values = (own.value for view in views for own in view.identified.call.arguments)
    return list(dict.fromkeys(value for value in values if isinstance(value, ir.Model)))


def _claim_words(claims: Sequence[ir.Claim]) -> str:
    """A clause, without its capital or its full stop. A sweep makes several claims of one."""
    name = claims[0].subject.name
    if not wording("claim", name):
        return uncapital(library.sources()["claim", name].doc.split(". ")[0].removesuffix("."))

    def scene(claim: ir.Claim) -> Scene:
        names = {own.name: own.value for own in claim.subject.arguments} | {
            "limit": claim.limit,
            "relation": {"<=": "at most", ">=": "at least"}.get(claim.relation, "exactly"),
            "claim": f"`{spell(claim)}`",
        }
        return Scene(library.word("claim", name), names, [Units()], {})

    return phrase("claim", name, "words", *map(scene, claims))


def rests_on(views: Sequence[View]) -> Iterator[str]:
    for kind in ("design", "scheme"):
        yield from of_study(kind, "rests_on", views)
    yield from _recordings(views)
    yield from map(model_sentence, models_of(views))
    yield from said("rests_on", views)
    for claims, among in _claims(views).items():
        is_plain = len(claims) == 1 and claims[0].subject.name != "var"
        spelt = f" (`{spell(claims[0])}`)" * is_plain
        sentence = f"It is assumed that {_claim_words(claims)}{spelt}."
        yield qualified(sentence, among, [view.scene for view in views])


def _methods(views: Sequence[View]) -> Iterator[str]:
    yield from of_study("design", "methods", views)
    yield from of_study("scheme", "rests_on", views)
    yield from _recordings(views)
    identified = views[0].identified
    if not wording("estimand", identified.call.name):
        yield f"We estimated `{identified.call.name}`. {doc_of(identified)}".strip()
    yield from said("methods", views)
    yield from map(model_sentence, models_of(views))
    alike: dict[tuple[Scene, ...], list[str]] = {}
    for claims, among in _claims(views).items():
        places = {tuple(scene.where.items()) for scene in among}
        whole = tuple(scene for _, scene in views if tuple(scene.where.items()) in places)
        alike.setdefault(whole, []).append(f"that {_claim_words(claims)}")
    for scenes, clauses in alike.items():
        yield qualified(
            f"We assumed {_series(clauses, 'and')}.", scenes, [view.scene for view in views]
        )


def _recordings(views: Sequence[View]) -> Iterator[str]:
    """Where a study mixes procedures, each of them applies to only some of its series."""
    mixed = len({view.scene.names["recording"].name for view in views}) > 1
    ways = list(of_study("recording", "words", [View(q, _anywhere(s)) for q, s in views]))
    if ways:
        how = _series(ways, "or")
        yield f"{'Depending on the series, the' if mixed else 'The'} outcome was {how}."


def _anywhere(scene: Scene) -> Scene:
    return Scene(scene.word, scene.names, scene.speakers, {})


def _claims(views: Sequence[View]) -> dict[tuple[ir.Claim, ...], list[Scene]]:
    """Each claim as written, with the forms that a sweep gives it, and where it is used."""
    written: dict[object, list[tuple[ir.Claim, Scene]]] = {}
    for identified, scene in views:
        for claim in identified.claims_used:
            place = *vars(claim.span).values(), claim.subject.name, claim.relation
            written.setdefault(place, []).append((claim, scene))
    found: dict[tuple[ir.Claim, ...], list[Scene]] = {}
    for uses in written.values():
        claims, scenes = zip(*uses, strict=True)
        found.setdefault(tuple(dict.fromkeys(claims)), []).extend(scenes)
    return found


def _outline(request: ir.Request) -> Iterator[Point]:
    """Enough points to describe a sweep: every choice, but only the ends of a run of numbers."""
    axes = []
    for axis in request.over:
        numbers = sorted(value for value in axis.values if isinstance(value, float))
        ends = numbers[:1] + numbers[1:][-1:]
        values = ends if len(numbers) == len(axis.values) else axis.values
        axes.append([Setting(axis, value) for value in values])
    return islice(product(*axes), MOST_POINTS)


def _where(point: Point) -> Where:
    return {axis.name: _value(value) for axis, value in point}


def _value(value: ir.Value) -> str:
    if isinstance(value, ir.Items) and not any(isinstance(own, float) for own in value.items):
        return " + ".join(map(spell, value.items)) or "none"
    return spell(value)


def _by_point(rows: Sequence[Row]) -> dict[tuple[str, ...], list[Row]]:
    """The headline rows, by the values of their `Where`."""
    found: dict[tuple[str, ...], list[Row]] = {}
    for row in (row for row in rows if row.primary):
        point = tuple(own if isinstance(own, str) else spell(own) for own in row.at.values())
        found.setdefault(point, []).append(row)
    return found


def _axis(axis: ir.Axis) -> str:
    values = settle(axis.values)
    if not all(isinstance(value, float) for value in values):
        return f"`{axis.name}` = {code_list(map(_value, values))}"
    if len(values) <= 6:
        return f"`{axis.name}` = {listing(map(in_words, values))}"
    ends = f"from {in_words(min(values))} to {in_words(max(values))}"
    return f"{len(values):,} values of `{axis.name}` {ends}"


def _series(clauses: Sequence[str], last: str) -> str:
    """Clauses that may have commas of their own."""
    mark = ";" if len(clauses) > 2 else ","
    return f"{mark} ".join([*clauses[:-1], f"{last} " * (len(clauses) > 1) + clauses[-1]])


def _once(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(lines))
