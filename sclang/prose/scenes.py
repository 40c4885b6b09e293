"""What the library's wording can say of a result without looking at its figures."""

from collections.abc import Sequence
from typing import Any

from sclang import ir
from sclang.diagnostics.phrases import listing
from sclang.identification.estimands import Identified
from sclang.ir.spelling import spell
from sclang.prose.templates import Amount, Scene, Settings, Where, in_words, phrase
from sclang.prose.wording import wording
from sclang.rows import Row
from sclang.vocabulary import hosted


class Units:
    def percent(self, share: object) -> object:
        return Amount(share, f"{100 * share:.4g}%") if isinstance(share, float) else share

    def seconds(self, length: object) -> object:
        if not isinstance(length, float):
            return "the length given in the data"
        in_minutes = length >= 120 and length % 60 == 0
        return Amount(length, f"{length / 60:g} min" if in_minutes else f"{length:g} s")

    def stated(self, value: object) -> bool:
        """Whether it is a number, and not a column, a result or a `?`."""
        return isinstance(value, float)


class Facts(Units):
    """`rows` are the result's, if it has been run."""

    def __init__(self, identified: Identified, rows: Sequence[Row]) -> None:
        self._identified, self._rows = identified, rows

    def column(self, *roles: str) -> str:
        """The columns that play any of these roles, or else the first role's own name."""
        found = self._columns(roles)
        return in_words(tuple(found)) if found else f"the {roles[0]}"

    def column_of(self, *roles: str) -> str:
        """The column of the first of these roles that the data have."""
        return self.column(next(filter(self._identified.study.has, roles), roles[0]))

    def bounded(self) -> bool:
        return self._identified.type.is_bounds

    def assumes(self, *claims: str) -> bool:
        """Whether the result rests on one of these claims, or with none named, on any."""
        used = self._identified.claims_used
        return any(not claims or claim.subject.name in claims for claim in used)

    def used(self, words: str) -> bool:
        """Whether the method of some row has these words, for what only the data can decide."""
        return any(words in (row.method or "") for row in self._rows if row.primary)

    def inputs(self, field: str) -> str:
        """What the wording of the results that this one builds on says in that field."""
        said = (own_phrase(own, field) for own in self._identified.inputs)
        return listing(dict.fromkeys(filter(None, said)), "or")

    def inputs_agree(self, field: str) -> bool:
        return len({own_phrase(own, field) for own in self._identified.inputs}) == 1

    def input_labels(self) -> str:
        return listing(f"`{own.label}`" for own in self._identified.inputs)

    def unknown(self) -> str | None:
        """The name of what is solved for."""
        studies = [source.study for source in self._identified.simulated]
        places = (self._identified.call.arguments, *((s.schedule, s.population) for s in studies))
        named = (node for node in ir.walk(places) if isinstance(node, ir.Binding | ir.Parameter))
        return next((f"`{own.name}`" for own in named if isinstance(own.value, ir.Unknown)), None)

    def facet_counts(self) -> Settings:
        declared = hosted.word_of(self._identified.call).parameters
        return _settings(
            [own for own in self._identified.call.arguments if own.name not in declared]
        )

    def schedule(self) -> Settings:
        return _settings([*s.schedule.arguments for s in self._simulated() if s.schedule])

    def population(self) -> Settings:
        return _settings([*study.population for study in self._simulated()])

    def population_is_stated(self) -> bool:
        return all(study.states_population for study in self._simulated())

    def resampled(self) -> bool:
        return all(study.data and not study.phases for study in self._simulated())

    def _simulated(self) -> list[ir.Study]:
        return [s.study for s in self._identified.simulated] or [self._identified.study]

    def _columns(self, roles: Sequence[str]) -> list[Any]:
        data = self._identified.study.data
        values = [ir.lookup(data.roles, role) for role in roles] if data else []
        parts = (*getattr(value, "items", (value,)) for value in values if value)
        return [part for part in parts if not (data and data.layout)]


def scene_of(
    identified: Identified, rows: Sequence[Row] = (), where: Where | None = None, *speakers: object
) -> Scene:
    study = identified.study
    recording = study.recording
    names = {
        "study": study,
        "design": study.design,
        "recording": recording if isinstance(recording, ir.Call) else ir.DEFAULT_RECORDING,
        "improvement": study.improvement,
        "assignment": study.assignment,
        "A": ir.lookup(study.times, "A"),
        "B": ir.lookup(study.times, "B"),
        **identified.arguments,
    }
    word = hosted.word_of(identified.call)
    return Scene(word, names, (*speakers, Facts(identified, rows)), where or {})


def own_phrase(identified: Identified, field: str) -> str:
    name = identified.call.name
    if field == "name" and not wording("estimand", name):
        return f"`{name}`"
    return phrase("estimand", name, field, scene_of(identified))


def doc_of(identified: Identified) -> str:
    return hosted.doc_of(identified.call)


def _settings(entries: Sequence[ir.Binding | ir.Parameter]) -> Settings:
    return Settings(
        (own.name, f"`{spell(own.value)}`" if isinstance(own.value, ir.Items) else own.value)
        for own in entries
        if own.value is not None
    )
