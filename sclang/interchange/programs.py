"""A program to JSON, and untrusted JSON to a checked program."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from sclang import ir
from sclang.checker.folders import Folder
from sclang.checker.program import Checked, check_program
from sclang.diagnostics import Span, SpecError, interchange, syntax
from sclang.interchange.agreement import difference
from sclang.interchange.documents import BUILDING, PROGRAM, decode, mistakes, path_of
from sclang.interchange.source import write_source
from sclang.ir.plain import plain
from sclang.vocabulary.hosted import Hosted

MOST_BYTES = 20_000_000
MOST_VALUES = 500_000
DEEPEST = 200

type Document = str | bytes | Mapping[str, Any]


def program_json(program: ir.Program, hosted: Mapping[str, Hosted]) -> str:
    """It is read back first, so that nobody keeps a file that will not open."""
    text = json.dumps(plain(program), indent=1) + "\n"
    found = check_json(text, "<json>", None, hosted).diagnostics
    if errors := [own for own in found if own.severity == "error"]:
        raise SpecError(*errors)
    return text


def check_json(
    given: Document, name: str, folder: Folder | None, hosted: Mapping[str, Hosted]
) -> Checked:
    """Diagnostics quote the spec that the JSON stands for."""
    span = Span(name)
    try:
        stated = _read(given, name)
        checked = check_program(write_source(stated, hosted), f"{name} as a spec", folder, hosted)
        sound = all(found.severity != "error" for found in checked.diagnostics)
        if sound and (found := difference(stated, checked.program)):
            reading = None if found.checked is None else json.dumps(plain(found.checked))
            raise SpecError(interchange.disagrees(span, path_of(found.steps), reading))
    except SpecError as problem:
        placed = tuple(replace(found, file=name) for found in problem.diagnostics)
        return Checked(ir.Program(studies=()), placed, {})
    return checked


def schema() -> dict[str, Any]:
    """The JSON Schema that `program.schema.json` publishes."""
    with BUILDING:
        found = ir.Program.model_json_schema()
    value = found["$defs"]["Items"]["properties"]["items"]["items"]

    def tidied(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(tidied, part))
        if not isinstance(part, dict):
            return part
        if part.get("anyOf") == value["anyOf"]:
            return {"$ref": "#/$defs/Value"}
        return {key: tidied(own) for key, own in part.items() if key not in ("title", "default")}

    whole = tidied(found)
    whole["$defs"]["Span"]["description"] = "A place in a spec. It is allowed, and ignored."
    whole["$defs"]["Value"] = {
        "description": "Durations are in seconds, and 20% is 0.2. A text is a label or a word.",
        "anyOf": [
            {"oneOf": own["oneOf"], "required": ["node"]} if "oneOf" in own else own
            for own in value["anyOf"]
        ],
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"An sclang program, format {ir.FORMAT}",
        **whole,
        "required": ["format", "studies"],
    }


def _read(given: Document, name: str) -> ir.Program:
    span = Span(name)
    if not isinstance(given, str | bytes):
        _require_small(given, span)
        try:
            given = json.dumps(dict(given) if isinstance(given, Mapping) else given)
        except (TypeError, ValueError) as problem:
            raise SpecError(interchange.not_json(span, str(problem))) from None
    _require_short(given, span)
    text = given.removeprefix("\ufeff") if isinstance(given, str) else given
    document = decode(text, name, PROGRAM, ir.FORMAT)
    _require_small(document, span)
    with BUILDING:
        ir.Program.model_rebuild()
    try:
        return ir.Program.model_validate_json(json.dumps(document), strict=True)
    except ValidationError as problem:
        raise SpecError(*mistakes(problem, document, span)) from None


def _require_short(text: str | bytes, span: Span) -> None:
    if len(text) > MOST_BYTES:
        raise _past_limit(span, f"{MOST_BYTES // 10**6} MB")


def _require_small(document: object, span: Span) -> None:
    layer, count = [document], 0
    for _ in range(DEEPEST):
        holders: list[Any] = [
            own.values() if isinstance(own, Mapping) else own for own in layer if _holds(own)
        ]
        if (count := count + sum(map(len, holders))) > MOST_VALUES:
            raise _past_limit(span, f"{MOST_VALUES:,} values")
        if not (layer := [*own for own in holders]):
            return
    raise _past_limit(span, f"{DEEPEST} levels of nesting")


def _holds(value: object) -> bool:
    return isinstance(value, Mapping | list | tuple)


def _past_limit(span: Span, limit: str) -> SpecError:
    remedy = "put data in a file or a table, write expressions more simply, or split the program"
    return SpecError(syntax.past_limit(span, "the program's JSON", limit, remedy))
