"""What can be typed after `sclang`."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any
lazy from importlib.metadata import version

SUFFIXES = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".xlsx": "xlsx",
}
FIGURE_FORMATS = ("svg", "png", "pdf")
MOST_WORKERS = 256


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(words)
    if getattr(options, "format", "") is None:
        suffix = options.output.suffix.lower() if options.output else ""
        options.format = SUFFIXES.get(suffix) if suffix else options.formats[0]
        if options.format not in options.formats:
            known = ", ".join(own for own in SUFFIXES if SUFFIXES[own] in options.formats)
            parser.error(
                f"sclang {options.command} cannot write {suffix} files; end the name in one of "
                f"{known}, or say `--format` ({', '.join(options.formats)})"
            )
    if options.command == "run":
        if options.format == "xlsx" and not options.output:
            parser.error("a workbook needs a file: say `--output results.xlsx`")
        if options.figure_format and not options.figures:
            parser.error("--figure-format needs `--figures DIR`, the folder to put them in")
        options.figure_format = options.figure_format or FIGURE_FORMATS[0]
    if options.command == "init" and options.output and len(options.tables) > 1:
        parser.error("--output names one spec; without it, each is written beside its data file")
    pairs = getattr(options, "data", [])
    options.data = dict(pairs)
    if len(options.data) < len(pairs):
        parser.error("--data names the same study twice")
    return options


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sclang",
        description="Effect sizes, bounds, power and sensitivity analyses from a study spec.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_running(commands)
    _add_authoring(commands)
    return parser


def _add_running(commands: Any) -> None:
    def command(name: str, purpose: str, formats: tuple[str, ...]) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=purpose, description=purpose)
        own.add_argument("spec", type=Path, metavar="SPEC", help="the .sc file")
        own.add_argument("--format", choices=formats, help="by default, as --output's suffix says")
        if name != "check":
            own.add_argument("--output", "-o", type=Path, metavar="FILE", help="write to this file")
        function = "compile_spec" if name == "compile" else name
        own.set_defaults(formats=formats, output=None, handler=f"commands.{function}")
        return own

    run = command("run", "compute every result of a spec", tuple(dict.fromkeys(SUFFIXES.values())))
    run.add_argument("--figures", type=Path, metavar="DIR", help="write each figure to this folder")
    run.add_argument("--figure-format", choices=FIGURE_FORMATS, help="svg by default")
    run.add_argument("--details", action="store_true", help="also show each case's supporting rows")
    run.add_argument("--watch", action="store_true", help="run again when the spec or data change")
    where = run.add_mutually_exclusive_group()
    where.add_argument(
        "--workers",
        type=_whole(1, MOST_WORKERS),
        default=1,
        metavar="N",
        help="simulate in N processes",
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="simulate on this Dask cluster")
    simulate = command("simulate", "write one simulated data set of a study", ("csv",))
    simulate.add_argument("--study", metavar="NAME", help="needed if the spec has several")
    simulate.add_argument(
        "--seed", type=_whole(0, 2**63), default=1, metavar="N", help="1 by default"
    )
    check = command("check", "find the mistakes in a spec and its data", ("text", "json"))
    check.add_argument("--no-data", action="store_true", help="check the spec alone")
    for own in (run, simulate, check):
        own.add_argument(
            "--data",
            action="append",
            default=[],
            type=_study_and_file,
            metavar="STUDY=FILE",
            help="read this file for that study",
        )
    compile_ = command("compile", "show a spec as the compiler understands it", ("text", "json"))
    compile_.add_argument(
        "--emit", choices=("ir", "plan"), default="ir", help="the checked program, or its steps"
    )


def _add_authoring(commands: Any) -> None:
    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=purpose, description=purpose)
        own.set_defaults(handler=f"authoring.{name}")
        return own

    init = command("init", "draft a spec for each data file, or copy an example")
    init.set_defaults(handler="starting.init")
    source = init.add_mutually_exclusive_group()
    source.add_argument(
        "tables", type=Path, nargs="*", metavar="DATA", help="one data file or more"
    )
    source.add_argument("--example", nargs="?", metavar="NAME", help="with no name, list them")
    init.add_argument(
        "--output",
        "-o",
        type=Path,
        metavar="PATH",
        help="the spec to write, or the example's folder",
    )
    explain = command("explain", "say what a word, a diagnostic code or a whole spec means")
    explain.add_argument(
        "subject", nargs="?", metavar="NAME|SPEC", help="with none, list the words"
    )
    fmt = command("fmt", "lay specs out evenly, in place")
    fmt.add_argument("specs", type=Path, nargs="+", metavar="SPEC")
    fmt.add_argument(
        "--check", action="store_true", help="change nothing; fail if one would change"
    )
    lsp = command("lsp", "serve an editor, over standard input and output")
    lsp.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # Editors pass it.


def _whole(least: int, most: int) -> Callable[[str], int]:
    def read(word: str) -> int:
        if not word.isascii() or not word.isdigit() or not least <= int(word[:30]) <= most:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most:,}")
        return int(word)

    return read


def _study_and_file(word: str) -> tuple[str, Path]:
    study, _, file = word.partition("=")
    if not study or not file:
        raise argparse.ArgumentTypeError(f"write the study's name and a file, as in NAME={word}")
    return study, Path(file)


class _Version(argparse.Action):
    """Looking the version up is slow, so it is done only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        print(f"sclang {version('sclang')}")
        parser.exit()
