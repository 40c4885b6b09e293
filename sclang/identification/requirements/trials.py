"""What the planning of a trial requires of its arguments."""

from collections.abc import Iterator

from sclang import ir
from sclang.diagnostics import Diagnostic, trials
from sclang.identification.estimands import Identified
from sclang.identification.requirements import Asker
from sclang.identification.requirements.reliability import solvable
from sclang.vocabulary.facets import unknowns


def one_to_solve(asker: Asker, call: ir.Call) -> Iterator[Diagnostic]:
    """`power = ?` says what leaving it out says."""
    if (unknown := unknowns(call)) != ["power"]:
        yield from solvable(asker.span, unknown, "power", call.get("power"), "80%")


def is_reliability(asker: Asker, result: object) -> Iterator[Diagnostic]:
    if isinstance(result, Identified) and result.quantity != "reliability":
        wanted = "a number, or a result of `reliability()` with a count for every facet"
        yield trials.wrong_result(asker.span, "reliability", result.label, wanted)


def is_trial(asker: Asker, result: Identified) -> Iterator[Diagnostic]:
    if result.call.name not in ("multisite_trial", "cluster_trial"):
        wanted = "a result of `multisite_trial()` or `cluster_trial()`"
        yield trials.wrong_result(asker.span, "trial", result.label, wanted)


def has_persons(asker: Asker, call: ir.Call) -> Iterator[Diagnostic]:
    given = [n for n in ("cluster_size", "icc", "explained_within") if call.get(n) is not None]
    if given and (lacking := [name for name in ("cluster_size", "icc") if name not in given]):
        yield trials.half_of_persons(asker.span, given[0], lacking)
