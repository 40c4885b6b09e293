"""Finds the wording of the library's words, which stands in `stdlib/X.toml` beside `X.sc`."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from sclang.vocabulary import library

_CITATION = re.compile(r"(?:\(|; )([A-Z][^();]*?, \d{4})(?=[);,])")


def wording(kind: str, name: str) -> Mapping[str, Any]:
    """Empty for a word that has none, such as an estimand that a host program registered."""
    source = library.sources().get((kind, name))
    if source is None or not source.file.startswith("stdlib/"):
        return {}
    return _table(source.file.removesuffix(".sc")).get(kind, {}).get(name, {})


@cache
def shared(name: str) -> Mapping[str, Any]:
    """The passages that `@name` brings in."""
    if library.declares("options", name):
        return wording("options", name)
    stems = dict.fromkeys(own.file.removesuffix(".sc") for own in library.sources().values())
    (found,) = filter(None, (_table(stem).get("shared", {}).get(name) for stem in stems))
    return found


def owner_of(kind: str, name: str, argument: str) -> tuple[str, str] | None:
    """The word itself, or else the shared options, whose wording explains that argument."""
    if argument in wording(kind, name).get("arguments", {}):
        return kind, name
    shared = (("options", options) for options in library.word(kind, name).words("with"))
    return next((key for key in shared if argument in wording(*key).get("arguments", {})), None)


def argument_doc(kind: str, name: str, argument: str) -> str:
    owner = owner_of(kind, name, argument)
    docs = wording(*owner)["arguments"] if owner else _table("stdlib/options")["arguments"]
    return " ".join(docs.get(argument, "").split())


def citations(text: str) -> list[str]:
    """Each `Author, year` that stands in brackets."""
    return _CITATION.findall(text)


def references(texts: Iterable[str]) -> tuple[str, ...]:
    """The full references of the works that these texts cite, in alphabetical order."""
    works = bibliography()
    cited = {key for text in texts for key in citations(text) if key in works}
    return tuple(sorted((" ".join(works[key].split()) for key in cited), key=str.casefold))


def bibliography() -> Mapping[str, str]:
    return _table("stdlib/references")


@cache
def _table(stem: str) -> Mapping[str, Any]:
    file = files("sclang") / f"{stem}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
