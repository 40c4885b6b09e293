"""The API is a good guest: lazy, silent, without global state, and safe across threads."""

import subprocess
import sys

import numpy as np

import sclang
from tests.embedding.samples import CHANGE, READING
from tests.running import ROOT, SPECS

BUSY = (
    READING
    % """
  estimate g = bc_smd(MB3) over B in [8, 9]
  estimate overall = pool(change())
  power chance = simulate(nap(), replicates = 100)
"""
)

# In a new process, so that the threads also race for each first import and each cache.
RACE = """
import csv, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor
import numpy as np, scipy.special, scipy.optimize, scipy.linalg
import sclang
from tests.embedding.samples import CHANGE

def state():
    return np.geterr(), list(warnings.filters), csv.field_size_limit(), np.random.get_state()[2]

before, text, start = state(), sys.argv[1], threading.Barrier(8)
names = ["multiple_baseline", "reversal", "six_steps", "meta_analysis"]

def own(at):
    program = sclang.load(f"specs/{names[at % 4]}.sc")
    results = sclang.from_json(program.to_json(), "specs").run()
    results.save(f"{sys.argv[2]}/{at}.json")
    return sclang.load_results(f"{sys.argv[2]}/{at}.json").to_json()

def at_once(work):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda at: (start.wait(), work(at))[1], range(8)))

sys.setswitchinterval(1e-4)
assert at_once(own) == [own(at) for at in range(4)] * 2
shared = sclang.compile(text, "specs", estimands=[CHANGE])
assert at_once(lambda _: shared.run().to_json()) == [shared.run().to_json()] * 8
assert state() == before, (state(), before)
"""


def python(code, *words):
    done = subprocess.run(
        [sys.executable, "-c", code, *words], cwd=ROOT, capture_output=True, text=True, timeout=300
    )
    return done.returncode, done.stdout + done.stderr


def test_threads_get_the_serial_results_and_leave_no_trace(tmp_path):
    assert python(RACE, BUSY, tmp_path) == (0, "")


def test_heavy_libraries_wait_until_they_are_needed():
    code = """
import sys, sclang
assert not {"lark", "pydantic", "numpy"} & set(sys.modules)
sclang.Estimand, sclang.SpecError, sclang.Results
assert not {"lark", "pydantic", "numpy"} & set(sys.modules)
sclang.from_json(sclang.load("specs/reversal.sc").to_json())
assert "numpy" not in sys.modules
"""
    assert python(code) == (0, "")


def test_a_hosts_numpy_settings_do_not_reach_a_run():
    def tiny(series, scale):
        return sclang.Estimate(np.exp(-1e4 * scale) + series.outcome.mean(), 1)

    program = sclang.compile(BUSY, SPECS, estimands=[sclang.Estimand(CHANGE.declaration, tiny)])
    with np.errstate(all="raise"):
        rows = program.run().rows
        assert set(np.geterr().values()) == {"raise"}
    assert rows == program.run().rows


def test_every_public_name_is_documented():
    for name in dir(sclang):
        assert getattr(sclang, name).__doc__, name
