"""Every result of every example is described, and explained."""

import dataclasses
import json
import re
from functools import cache
from pathlib import Path

import pytest

import sclang
from sclang.identification.results import Identifier
from sclang.prose.describing import describe
from sclang.prose.explaining import explain_program
from sclang.prose.wording import citations
from sclang.report import cells
from sclang.vocabulary import library
from tests.corpus import PATHS
from tests.running import SPECS

REST = Path(__file__).with_name("every_estimand.sc")
MADE_UP = {
    "steps": {
        "time": [1, 2, 3, 4, 5, 6, 7, 8],
        "phase": list("AABBBBBB"),
        "outcome": [1, 2, 4, 5, 6, 5, 8, 9],
        "criterion": [None, None, 4, 4, 6, 6, 8, 8],
    },
    "intervals": {
        "time": [1] * 20,
        "interval": list(range(1, 21)),
        "outcome": [int(score) for score in "00111000011000111100"],
    },
}
# What a gap leaves when it is filled wrongly.
DEBRIS = re.compile(
    r"[{}@]|=>|\bNone\b|`none`(?<!= `none`)|\bnan\b|\binf\b|\(\)|  | [,.;]|(?<!\.)\.\.(?!\.)"
)


@cache
def program_of(path):
    """Long simulations are cut short, which changes no wording."""
    text = path.read_text(encoding="utf-8")
    text = re.sub(r"(replicates|runs) = [\d_]+", r"\1 = 20", text)
    text = text.replace("phi in -3..5, rho in 0..8 step 2", "phi in [5], rho in [2]")
    try:
        return sclang.compile(text, SPECS if path == REST else path.parent, confine=False)
    except sclang.SpecError:
        return None


def assert_is_prose(text):
    assert text[0].isupper() and text.endswith("."), text
    assert text.count("`") % 2 == 0, text
    assert not DEBRIS.search(re.sub(r"`[^`]*`(?<!`none`)", "X", text)), text


@pytest.mark.parametrize("path", [*PATHS, REST], ids=lambda path: path.name)
def test_every_result_is_described_and_explained(path):
    if (program := program_of(path)) is None:
        assert "expect error" in path.read_text(encoding="utf-8")
        return
    rows = program.run(MADE_UP if path == REST else None, strict=False).rows
    described = describe(program.ir, program.plan, rows)
    assert described.keys() == {output.result for output in program.plan.outputs}
    for name, own in described.items():
        json.dumps(dataclasses.asdict(own))
        assert own.title and own.rests_on
        for text in (own.meaning, own.methods, *own.rests_on):
            assert_is_prose(text)
        assert len(own.references) == len(set(citations(own.methods)))
        headline = [row for row in rows if row.result == name and row.primary]
        if len(headline) == 1 and headline[0].ci_lower is not None:
            lower = headline[0].ci_lower
            forms = (cells.number(lower), f"[{100 * lower:.1f}".removesuffix(".0") + "%", "-∞")
            assert any(form in own.meaning for form in forms), own.meaning

    explained = explain_program(program.ir)
    requests = [f"{s.name}.{own.name} = " for s in program.ir.studies for own in s.requests]
    assert all(heading in explained for heading in requests)
    assert explained.count("\n  Equation\n") == len(requests)
    assert explained.count("\n  Identification\n") == len(requests)
    assert not re.search(r"[{}@]|=>|\bNone\b", explained)


def test_the_examples_ask_for_every_estimand():
    asked = set()
    for program in map(program_of, [*SPECS.glob("*.sc"), REST]):
        identifier = Identifier(program.ir)
        for output in {own.result: own for own in program.plan.outputs}.values():
            reference = sclang.ir.Reference(study=output.study, name=output.name)
            asked.add(identifier.at(reference, output.point).call.name)
    assert set(library.names("estimand")) - asked == set(), f"add them to {REST.name}"
