"""Whatever is typed, only diagnostics come out.

`FUZZ=50000 pytest tests/test_fuzz.py` goes on for longer.
"""

import os
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

import sclang
from tests.corpus import damaged_specs

longer = settings(max_examples=int(os.environ.get("FUZZ", "300")))


def compiles_or_explains(text):
    try:
        program = sclang.compile(text)
    except sclang.SpecError as problem:
        assert any(found.severity == "error" for found in problem.diagnostics)
        assert all(found.help and str(found) for found in problem.diagnostics)
    else:
        assert program.plan.to_text()
        assert (program.to_spec() == "") == (program.ir.studies == ())
        with suppress(sclang.SpecError):
            program.check()


@longer
@given(damaged_specs())
def test_a_damaged_spec(text):
    compiles_or_explains(text)


@longer
@given(st.text(max_size=40), st.sampled_from(["{}", "study s {{ {} }}", "let x = {}"]))
def test_any_text(text, frame):
    compiles_or_explains(frame.format(text))
