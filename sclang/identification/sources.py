"""How a result comes by a study's data: by reading them, or by simulating them."""

from typing import NamedTuple

from sclang import ir
from sclang.identification.rules import Invocation

_NOT_FOR_READING = {"times": (), "schedule": None, "population": ()}


class Source(NamedTuple):
    """`formula` is the model that the result fits to the study, if it has one."""

    study: ir.Study
    formula: ir.Formula | None

    @property
    def blueprint(self) -> Invocation:
        """The data are read only for what the study does not state, so they need not exist yet."""
        study, schedule = self.study, self.study.schedule
        stated = (
            study.states_population
            and schedule is not None
            and (schedule.get("sessions") or schedule.get("phases"))
            and (schedule.get("cases") or schedule.get("starts"))
            and not any(
                isinstance(n, ir.Column) for n in ir.walk((study.recording, study.improvement))
            )
        )
        data = reading(study) if study.data and not stated else None
        return Invocation("simulation.blueprint", (study, data, self.formula))


def reading(study: ir.Study) -> Invocation:
    """A sweep over what plays no part in reading reads once."""
    source = Invocation("source", (study.name,))
    return Invocation("data.read", (source, study.model_copy(update=_NOT_FOR_READING)))
