"""Each `bad/CODE.sc` or `bad/CODE--why.sc` earns that diagnostic, worded as recorded beside it.

`RECORD=1 pytest tests/test_bad_specs.py -k CODE` rewrites a recording; read it before committing.
"""

import os

import pytest

from tests.running import ROOT, command

BAD = ROOT / "tests" / "bad"


@pytest.mark.parametrize("spec", sorted(BAD.glob("*.sc")), ids=lambda spec: spec.stem)
def test_a_bad_spec_earns_its_diagnostic(spec, monkeypatch):
    monkeypatch.chdir(BAD)
    status, _, said = command("run", spec.name)
    if os.environ.get("RECORD"):
        spec.with_suffix(".txt").write_text(said, encoding="utf-8")
    assert f"[{spec.stem.partition('--')[0]}]: " in said
    assert status == ("error[" in said)
    assert said == spec.with_suffix(".txt").read_text(encoding="utf-8")
