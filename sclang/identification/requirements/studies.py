"""What an estimand may require a study to declare."""

from collections.abc import Iterator

from sclang import ir
from sclang.diagnostics import Diagnostic, names, recordings
from sclang.identification.requirements import Asker
from sclang.identification.rules import FUNCTIONS
from sclang.vocabulary import library
from sclang.vocabulary.types import read_type


def declared(asker: Asker, improvement: ir.Value) -> Iterator[Diagnostic]:
    if improvement is None:
        needer = f"`{asker.estimand}`, to know which direction is better,"
        example = "improvement increase` or `improvement decrease"
        yield names.missing_statement(asker.span, needer, "improvement", example)


def has_role(asker: Asker, role: str) -> Iterator[Diagnostic]:
    if not asker.study.has(role):
        yield names.needs_role(asker.span, asker.estimand, role)


def has_scheme(asker: Asker, assignment: ir.Call | ir.Choice | None) -> Iterator[Diagnostic]:
    if assignment is None:
        needer = f"`{asker.estimand}`, to know what was left to chance,"
        yield names.missing_statement(asker.span, needer, "assignment", "assignment blocks(2)")
        return
    calls = [node for node in ir.walk(assignment) if isinstance(node, ir.Call)]
    kinds = {(call.name, call.get("unit")) for call in calls}
    if isinstance(assignment, ir.Choice) and kinds != {("start_points", calls[0].get("unit"))}:
        remedy = "only the lists of `start_points` can differ between units"
        yield names.misplaced(assignment.span, "by", "with these schemes", remedy)


def has_scale(asker: Asker, recording: ir.Call) -> Iterator[Diagnostic]:
    """A ratio needs a true zero, and the scale sets the constant that keeps a mean off it."""
    scale = library.word("recording", recording.name).parameters.get("scale")
    if scale and recording.get("scale") is None:
        choices = read_type(scale.type).choices
        yield recordings.no_scale(asker.span, asker.estimand, recording.name, choices)
    elif not scale and recording.name != "latency":
        yield recordings.no_true_zero(asker.span, asker.estimand, recording.name)


def is_share(asker: Asker, recording: ir.Call) -> Iterator[Diagnostic]:
    if not FUNCTIONS["shares"](recording) and not any(has_scale(asker, recording)):
        yield recordings.not_a_share(asker.span, asker.estimand, recording.name)


def has_setting(asker: Asker, recording: ir.Call, setting: str) -> Iterator[Diagnostic]:
    if recording.get(setting) is None:
        yield recordings.no_setting(asker.span, asker.estimand, recording.name, setting)


def has_toward(asker: Asker, toward: str | None) -> Iterator[Diagnostic]:
    if toward is None:
        yield recordings.whichever_needs_toward(asker.span)


def keeps_sign(
    asker: Asker, improvement: ir.Value, of: str, toward: str | None
) -> Iterator[Diagnostic]:
    """Minus the log ratio of two shares is not the log ratio of any shares."""
    cases = improvement.cases if isinstance(improvement, ir.Choice) else [("", improvement)]
    against = toward if of == "absence" else FUNCTIONS["opposite"](toward)
    if toward and any(direction == against for _, direction in cases):
        yield recordings.reverses_shares(asker.span, asker.estimand, of)
