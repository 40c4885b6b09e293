"""Applies one estimand's rules to one study, under one set of claims."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sclang import ir
from sclang.diagnostics import Log, SpecError, claims, models, names
from sclang.identification.claims import Need, need
from sclang.identification.requirements import Asker, requirement
from sclang.identification.requirements.groups import unidentified
from sclang.identification.rules import Evaluation, Invocation
from sclang.identification.sources import Source, reading
from sclang.ir.spelling import spell
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.hosted import word_of


class ResultType(NamedTuple):
    """What `pool` compares. `directions` are the signs that improvement has; None is undeclared.

    Only a result with a `metric` can be pooled. `null` is its value when treatment has no effect.
    """

    metric: str | None
    level: str | None
    directions: frozenset[str | None]
    follow_up: float | None
    is_bounds: bool
    assumptions: tuple[str, ...]
    null: float | None


class Identified(NamedTuple):
    """A settled `call` of a settled `study`, with what the rules make of it.

    `quantity` names the headline rows, and `truth` gives the true value in simulated data.
    `sources` are the studies whose data it needs, and `simulated` those that it simulates. The
    last two fields show what took effect.
    """

    label: str
    call: ir.Call
    arguments: dict[str, Any]
    study: ir.Study
    given: Sequence[ir.Claim]
    quantity: str
    type: ResultType
    invocation: Invocation
    truth: Invocation | None
    sources: tuple[Source, ...]
    simulated: tuple[Source, ...]
    claims_used: tuple[ir.Claim, ...]
    names_read: frozenset[str]

    @property
    def has_data(self) -> bool:
        return all(source.study.data for source in self.sources)

    @property
    def inputs(self) -> list[Identified]:
        """The results that this one builds on."""
        return list(_inputs(self.arguments.values()))

    def by_recording(self) -> list[Identified]:
        """The same result for each recording procedure, where the study mixes them."""
        studies = (self.study.model_copy(update={"recording": r}) for r in _mixed(self.study))
        parts = [identify(self.label, self.call, self.arguments, s, self.given) for s in studies]
        return parts or [self]


class _Applied(NamedTuple):
    answer: Invocation
    truth: Invocation | None
    is_bounds: bool
    claims: list[ir.Claim]


class _Route(NamedTuple):
    """A rule whose conditions hold, and what it needs of the claims."""

    rule: tree.Property
    needs: list[Need]

    @property
    def wants(self) -> set[str]:
        """A rule that wants all that another does, and more, gives the tighter bounds."""
        return {found.example for found in self.needs}

    @property
    def lacking(self) -> list[str]:
        return [found.example for found in self.needs if not found.met_by and not found.optional]


def identify(
    label: str, call: ir.Call, arguments: dict[str, Any], study: ir.Study, given: Sequence[ir.Claim]
) -> Identified:
    """`call` and `study` are settled, and any results among the `arguments` are identified."""
    word = word_of(call)
    asker = Asker(call.name, study, call.span)
    _require_study(word, asker)
    asked = {"call": call, "claims": tuple(given), **arguments}
    evaluations = [Evaluation(word, facts | asked) for facts in _strata(word, study)]
    log = Log()
    parts = []
    for evaluation in evaluations:
        with log.catching():
            _require(evaluation, asker)
            parts.append(_apply_rules(evaluation, asker, given))
    log.raise_if_failed()
    used = tuple(*part.claims for part in parts)
    first = evaluations[0]
    type_ = ResultType(
        metric=first.last("metric"),
        level=first.last("level"),
        directions=frozenset(*_directions(evaluation) for evaluation in evaluations),
        follow_up=first.last("follow_up"),
        is_bounds=any(part.is_bounds for part in parts),
        assumptions=tuple(dict.fromkeys(map(spell, used))),
        null=first.last("null", 0.0),
    )
    if inputs := first.last("like"):
        type_ = _like([found.type for found in inputs])._replace(level=type_.level)
    read = frozenset(*evaluation.read for evaluation in evaluations)
    if "call" in read:
        read |= set(arguments)
    sources = {
        source.study.name: source for own in _inputs(arguments.values()) for source in own.sources
    }
    if read & {"data", "studies", "blueprint"}:
        sources[study.name] = Source(study, first.last("fitted"))
    simulates = bool(word.every("simulates"))
    return Identified(
        label=label,
        call=call,
        arguments=arguments,
        study=study,
        given=given,
        quantity=first.last("quantity", call.name),
        type=type_,
        invocation=_joined([part.answer for part in parts]),
        truth=_joined([part.truth for part in parts if part.truth]) if parts[0].truth else None,
        sources=() if simulates else tuple(sources.values()),
        simulated=tuple(sources.values()) if simulates else (),
        claims_used=used,
        names_read=read,
    )


def _joined(answers: list[Invocation]) -> Invocation:
    return answers[0] if len(answers) == 1 else Invocation("answers.joined", (tuple(answers),))


def _inputs(arguments: Iterable[object]) -> Iterator[Identified]:
    for argument in arguments:
        if isinstance(argument, Identified):
            yield argument
        elif isinstance(argument, tuple):
            yield from _inputs(argument)


def _like(types: list[ResultType]) -> ResultType:
    """The type of a result that combines others, whose types agree."""
    return types[0]._replace(
        directions=frozenset(*own.directions for own in types),
        follow_up=next((own.follow_up for own in types if own.follow_up), None),
        is_bounds=any(own.is_bounds for own in types),
        assumptions=tuple(dict.fromkeys(*own.assumptions for own in types)),
    )


def _require_study(word: library.Word, asker: Asker) -> None:
    if not (designs := word.words("designs")):
        return
    study, needer = asker.study, f"`{asker.estimand}`"
    if study.design is None:
        raise SpecError(
            names.missing_statement(asker.span, needer, "design", f"design {designs[0]}")
        )
    if study.design.name not in designs:
        raise SpecError(models.wrong_design(asker.span, word.name, study.design.name, designs))
    if study.data is None and study.schedule is None and not word.every("without_data"):
        design = library.word("design", study.design.name)
        lines = (
            design._replace(properties=(line,)).words("roles") for line in design.every("roles")
        )
        needed = ["case"] * ("case" in design.words("optional"))
        needed += next((line for line in lines if "outcome" in line), [])
        roles = "; ".join(f"{role} = ..." for role in needed)
        example = f'data "file.csv" {{ {roles} }}'
        raise SpecError(names.missing_statement(asker.span, needer, "data", example))


def _strata(word: library.Word, study: ir.Study) -> Iterator[dict[str, Any]]:
    """What rules know of the study: once for each recording procedure, if they depend on it."""
    data = reading(study)
    facts = {
        "study": study,
        "design": study.design,
        "data": data,
        "studies": Invocation("data.studies", (data,)),
        "drawn": Invocation("drawn", (study.name,)),
        "blueprint": Source(study, None).blueprint,
        "recording": study.recording or ir.DEFAULT_RECORDING,
        "improvement": study.improvement,
        "assignment": study.assignment,
        "variances": study.variances,
        "A": ir.lookup(study.times, "A"),
        "B": ir.lookup(study.times, "B"),
    }
    if (recordings := _mixed(study)) and word.reads("recording"):
        for recording in recordings:
            selected = Invocation("data.recorded_by", (data, recording))
            yield facts | {"recording": recording, "data": selected}
    else:
        yield facts


def _mixed(study: ir.Study) -> list[ir.Value]:
    """The recording procedures, if a column chooses among them."""
    cases = study.recording.cases if isinstance(study.recording, ir.Choice) else ()
    return list(dict.fromkeys(recording for _, recording in cases))


def _require(evaluation: Evaluation, asker: Asker) -> None:
    log = Log()
    for line in evaluation.applicable("requires"):
        for call in line.values:
            assert isinstance(call, tree.Call)
            log.add(*requirement(call.name.text)(asker, *evaluation.arguments(call)))
    log.raise_if_failed()


def _routes(evaluation: Evaluation, kind: str, given: Sequence[ir.Claim]) -> list[_Route]:
    return [
        _Route(rule, [need(pattern, given, evaluation) for pattern in rule.given])
        for rule in evaluation.applicable(kind)
    ]


def _apply_rules(evaluation: Evaluation, asker: Asker, given: Sequence[ir.Claim]) -> _Applied:
    """The first rule that gives a point; failing that, the tightest of all that give bounds."""
    points, bounds = (_routes(evaluation, kind, given) for kind in ("point", "bounds"))
    chosen = [route for route in points if not route.lacking][:1]
    is_bounds = not chosen
    met = [route for route in bounds if not route.lacking]
    chosen = chosen or [route for route in met if not any(route.wants < r.wants for r in met)]
    if not chosen:
        raise _not_identified(evaluation, asker, points, bounds)
    invocations, used = [], []
    for rule, needs in chosen:
        evaluation.names.update(*found.binds for found in needs)
        invocations.append(evaluation.value(rule.values[0]))
        used += [*found.met_by for found in needs]
    answer = invocations[0]
    if len(invocations) > 1:
        answer = Invocation("bounds.tightest", (tuple(invocations), evaluation.names["confidence"]))
    if used:
        notes = [*library.word("claim", c.subject.name).words("note") for c in used]
        assumptions = tuple(dict.fromkeys(map(spell, used)))
        answer = Invocation("answers.resting_on", (answer, assumptions, tuple(notes)))
    truth = evaluation.last("truth")
    return _Applied(
        _finished(answer, evaluation), truth and _finished(truth, evaluation), is_bounds, used
    )


def _finished(answer: Invocation, evaluation: Evaluation) -> Invocation:
    for step in evaluation.applicable("then"):
        evaluation.names["answer"] = answer
        answer = evaluation.value(step.values[0])
    return answer


def _not_identified(
    evaluation: Evaluation, asker: Asker, points: list[_Route], bounds: list[_Route]
) -> SpecError:
    recording = evaluation.names["recording"].name
    routes = [("a point estimate", route.lacking) for route in points]
    least = [r for r in bounds if not any(other.wants < r.wants for other in bounds)]
    routes += [("bounds", route.lacking) for route in least]
    design = asker.study.design
    if design and "groups" in library.word("design", design.name).words("statements"):
        return SpecError(unidentified(asker, [lacking for _, lacking in routes]))
    if routes:
        return SpecError(claims.not_identified(asker.span, asker.estimand, recording, routes))
    hint = evaluation.last("hint")
    able = []
    for name in library.names("recording"):
        evaluation.names["recording"] = ir.Call(kind="recording", name=name)
        able += [name] if evaluation.applicable("point") or evaluation.applicable("bounds") else []
    return SpecError(claims.never_identified(asker.span, asker.estimand, recording, able, hint))


def _directions(evaluation: Evaluation) -> Iterator[str | None]:
    improvement = evaluation.names["improvement"]
    cases = improvement.cases if isinstance(improvement, ir.Choice) else [(None, improvement)]
    for _, direction in cases:
        evaluation.names["improvement"] = direction
        yield evaluation.last("direction", direction)
