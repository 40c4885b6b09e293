"""Which study to write a simulated data set for, and whether it can be simulated."""

from sclang import ir
from sclang.diagnostics import SpecError, simulation
from sclang.identification.requirements import Asker
from sclang.identification.requirements.simulation import drawable, one_unknown
from sclang.identification.results import Identifier
from sclang.identification.settling import settle_study
from sclang.identification.sources import Source


def simulated_source(program: ir.Program, name: str | None) -> Source:
    """Without a population, the data come from the first model that the study's results fit."""
    studies = [study for study in program.studies if study.design]
    chosen = [study for study in studies if name in (None, study.name)]
    if len(chosen) != 1:
        raise SpecError(simulation.which_study([study.name for study in studies]))
    study, identifier = chosen[0], Identifier(program)
    results = (
        identifier.at(ir.Reference(study=study.name, name=own.name), ())
        for own in study.requests
        if not own.over
    )
    sources = (
        own
        for found in results
        for own in found.sources + found.simulated
        if own.study.name == study.name
    )
    source = Source(settle_study(study), next(filter(None, (own.formula for own in sources)), None))
    asker = Asker("simulate", source.study, study.span)
    settings = source.study.schedule, source.study.population
    if mistakes := [*drawable(asker, study.name), *one_unknown(asker, None, settings)]:
        raise SpecError(*mistakes)
    return source
