"""What it would take to get the same results again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from os.path import abspath
from pathlib import Path
lazy from importlib.metadata import version
lazy from platform import python_version

from sclang import ir
from sclang.identification.settling import settle
from sclang.lowering.lower import lower
from sclang.lowering.plan import Output
from sclang.report.paths import is_file

LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy"}


@dataclass(frozen=True)
class SpecText:
    """`name` starts from the main spec's folder, if it is below it. Compiled text has none."""

    name: str | None
    text: str


@dataclass(frozen=True)
class DataRead:
    """The hash of a file's bytes, or with no `file`, of the `columns` read from a table."""

    study: str
    file: str | None
    columns: tuple[str, ...]
    sha256: str


@dataclass(frozen=True)
class Provenance:
    """The main spec is first. `seeds` has every result that the run tried to compute."""

    version: str
    platform: Mapping[str, str]
    specs: tuple[SpecText, ...]
    data: tuple[DataRead, ...]
    seeds: Mapping[str, tuple[int, ...]]


def provenance_of(
    program: ir.Program,
    texts: Mapping[str, str],
    hashes: Iterable[tuple[str, str | None, tuple[str, ...], str]],
) -> Provenance:
    seeds: dict[str, set[int]] = {}
    for output in lower(program).outputs:
        seeds.setdefault(output.result, set()).update(_seeds(program, output))
    return Provenance(
        version=version("sclang"),
        platform={"Python": python_version()} | {LIBRARIES[own]: version(own) for own in LIBRARIES},
        specs=tuple(_specs(texts)),
        data=tuple(DataRead(*found) for found in hashes),
        seeds={result: tuple(sorted(own)) for result, own in seeds.items()},
    )


def _specs(texts: Mapping[str, str]) -> Iterator[SpecText]:
    paths = [Path(abspath(name)) for name in texts]  # noqa: PTH100 (links are not to be followed)
    for path, (name, text) in zip(paths, texts.items(), strict=True):
        is_below = is_file(next(iter(texts))) and path.is_relative_to(paths[0].parent)
        folder = paths[0].parent if is_below else path.parent
        yield SpecText(path.relative_to(folder).as_posix() if is_file(name) else None, text)


def _seeds(program: ir.Program, output: Output) -> set[int]:
    swept = {axis.name: value for axis, value in output.point}
    seeds, reached = set(), [ir.Reference(study=output.study, name=output.name)]
    for reference in reached:
        for node in ir.walk(program.find(reference)[1].target):
            if isinstance(node, ir.Reference):
                reached.append(node)
            elif isinstance(node, ir.Binding) and node.name == "seed":
                seeds.add(int(settle(swept.get("seed", node.value), swept)))
    return seeds
