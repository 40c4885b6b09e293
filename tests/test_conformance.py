"""The conformance specs, through the real command."""

import os
import shlex
import subprocess
import sys

import pytest

from tests.running import ROOT
from tests.shared import SHARED, needs_shared

FOLDERS = ["design_comparable", "measurement_comparable", "power", "as_saved", "reliability"]


@needs_shared
@pytest.mark.parametrize("folder", FOLDERS)
def test_conformance(folder):
    suite = SHARED / "conformance"
    sclang = shlex.join([sys.executable, "-m", "sclang"])
    done = subprocess.run(
        [sys.executable, suite / "run", "--command", sclang, suite / folder],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
