"""Estimands that a host adds to one program. Each call carries its own, so nothing is global."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import Field

from sclang import ir
from sclang.vocabulary import library

if TYPE_CHECKING:  # As the type of a field, a lazy import would be resolved at once.
    from sclang.hosting import Estimand


@dataclass(frozen=True, eq=False)
class Hosted:
    """`arguments` are those that the host declared, which its functions take."""

    word: library.Word
    doc: str
    arguments: tuple[str, ...]
    estimand: Estimand


class HostedCall(ir.Call):
    hosted: Any = Field(exclude=True)


def word_of(call: ir.Call) -> library.Word:
    """The declaration behind a call, whether the library's or a host's."""
    return call.hosted.word if isinstance(call, HostedCall) else library.word(call.kind, call.name)


def doc_of(call: ir.Call) -> str:
    """The comment above that declaration."""
    if isinstance(call, HostedCall):
        return call.hosted.doc
    return library.sources()[call.kind, call.name].doc
