"""One seed gives the same rows wherever the work is done, and long runs show progress and stop."""

import contextlib
import json
import multiprocessing
import os
import select
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import sclang
from sclang.cli import workers
from tests.running import ROOT, command

# These mistakes need more than `sclang run SPEC`, so their recordings are kept apart.
BAD = ROOT / "tests" / "bad" / "simulation"
PATIENCE = 120
SPEC = """study normal {
  design multiple_baseline; schedule { cases = 4; sessions = 12 }
  population { treatment = 1; var(level) = 0.4; var(error) = 0.6; autocorrelation = 0.3 }
  power p = simulate(bc_smd(MB1), replicates = 12_000)
  power gaps = simulate(pool(within_case_smd()), replicates = 100) over missing in [10%]
}
study streams {
  design reversal; schedule { cases = 2; sessions = 8 }
  recording momentary(session = 5 min, intervals = 20, scale = percent)
  population {
    duration(baseline) = gamma(shape = 2, mean = 9 s); interim(baseline) = exponential(mean = 20 s)
    treatment = -1; var(interim, by = case) = 0.2
  }
  power p = simulate(log_response_ratio(), replicates = 1_500)
}"""


@pytest.fixture(scope="module")
def serial():
    return sclang.compile(SPEC).run()


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "spec.sc").write_text(SPEC)
    return tmp_path / "spec.sc"


def rows_of(finished):
    assert finished.status == 0, finished
    return json.loads(finished.out)["rows"]


def assert_recorded(name, finished):
    recording = BAD / f"{name}.txt"
    if os.environ.get("RECORD"):
        recording.write_text(finished.err, encoding="utf-8")
    assert f"error[{name}]" in finished.err
    assert (finished.status, finished.err) == (1, recording.read_text(encoding="utf-8"))


@contextlib.contextmanager
def started(*words, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    options = {"stderr": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | options
    words = [sys.executable, "-m", *map(str, words)]
    with subprocess.Popen(words, env=environment, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_threads_give_the_same_rows(serial):
    with ThreadPoolExecutor(3) as pool:
        assert sclang.compile(SPEC).run(executor=pool).rows == serial.rows


def test_fresh_processes_give_the_same_rows(serial):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert sclang.compile(SPEC).run(executor=pool).rows == serial.rows


def test_workers_give_the_same_rows(serial, spec):
    with started(
        "sclang", "run", spec, "--workers", 2, "--format", "json", stdout=subprocess.PIPE
    ) as process:
        assert json.loads(process.communicate(timeout=PATIENCE)[0]) == json.loads(serial.to_json())


def test_another_seed_gives_other_rows(serial):
    other = sclang.compile(SPEC.replace("1_500", "1_500, seed = 2")).run()
    assert other["streams.p"].rows[0].estimate != serial["streams.p"].rows[0].estimate


def test_a_refusal_in_a_worker_reaches_the_user():
    program = sclang.compile(
        SPEC.replace("mean = 20 s", "mean = 1e-9 s").replace("= 9 s", "= 1e-9 s")
    )
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        found = program.run(strict=False, executor=pool).diagnostics
    assert found == program.run(strict=False).diagnostics
    assert [(own.code, own.line) for own in found] == [("not-estimable", 14)]


def test_a_process_that_dies_is_reported():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os._exit, (1,)) as pool:
        results = sclang.compile(SPEC).run(strict=False, executor=pool)
    assert {found.code for found in results.diagnostics} == {"lost-workers"}


def test_a_dask_cluster_gives_the_same_rows_when_a_worker_stops(serial, spec, tmp_path):
    distributed = pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with contextlib.ExitStack() as stack:

        def start(role, *words):
            return stack.enter_context(started(f"distributed.cli.dask_{role}", *loopback, *words))

        scheduler = start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        alone = "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path
        doomed, _ = (start("worker", address, *alone) for _ in range(2))
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=PATIENCE)
        shares = []

        def stop_one(_, share):
            shares.append(share)
            doomed.kill()

        assert sclang.compile(SPEC).run(executor=client, progress=stop_one).rows == serial.rows
        assert shares[0] < 0.2
        assert len(client.nthreads()) == 1
        finished = command("run", spec, "--scheduler", address, "--format", "json")
        assert rows_of(finished) == json.loads(serial.to_json())["rows"]

        client.close()
        with pytest.raises(sclang.SpecError) as caught, workers.executor(1, address) as pool:
            sclang.compile(SPEC).run(executor=pool, progress=lambda *_: scheduler.kill())
        assert caught.value.diagnostics[0].code == "lost-workers"


def test_a_scheduler_that_does_not_answer_is_reported(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.chdir(BAD)
    monkeypatch.setattr(workers, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = str(deaf.getsockname()[1])
        finished = command("run", "lost-workers.sc", "--scheduler", f"127.0.0.1:{port}")
    assert_recorded(
        "lost-workers", finished._replace(err=finished.err.replace(port, "#" * len(port)))
    )


def test_a_scheduler_needs_dask(monkeypatch):
    monkeypatch.chdir(BAD)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert_recorded("no-dask", command("run", "no-dask.sc", "--scheduler", "unused"))


def test_writing_data_needs_one_study(monkeypatch):
    monkeypatch.chdir(BAD)
    assert_recorded("which-study", command("simulate", "which-study.sc"))
    assert command("simulate", "which-study.sc", "--study", "larger").out.count("\n") == 1 + 8 * 12


def test_progress_rises_to_one_for_each_result():
    shares = {}
    sclang.compile(SPEC).run(progress=lambda name, share: shares.setdefault(name, []).append(share))
    assert list(shares) == ["normal.p", "normal.gaps", "streams.p"]
    for own in shares.values():
        assert own == sorted(own)
        assert own[-1] == 1


def test_a_log_file_gets_whole_lines_of_progress(spec, monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_BETWEEN_LINES", 0)
    finished = command("run", spec, "--format", "json")
    assert rows_of(finished)
    assert finished.err.endswith(f"[{'#' * 30}] 100% streams.p\n")
    assert "\r" not in finished.err


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal and process groups")
@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_ends_a_run_and_its_workers(count, spec):
    spec.write_text(SPEC.replace("12_000", "100_000_000"))
    output = spec.with_suffix(".csv")
    output.write_text("earlier")
    screen, terminal = os.openpty()
    shown = bytearray()

    def shows(text):
        while select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 4096))
        return text in shown

    def is_alone():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, 0)
            return False
        return True

    try:
        with started(
            "sclang", "run", spec, "--workers", count, "-o", output, stderr=terminal
        ) as process:
            wait_for(lambda: shows(b"% normal.p"))
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(PATIENCE) == 130
            wait_for(is_alone)
            wait_for(lambda: shows(b"Stopped."))
    finally:
        os.close(screen)
        os.close(terminal)
    assert b"Traceback" not in shown
    assert output.read_text() == "earlier"
