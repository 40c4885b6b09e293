"""Reading a file and validating its rows, with no estimate. R only reads it."""

import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.groups import GROUPS, people
from benchmarks.job import SEED, Columns, Job
from benchmarks.single_case import study

SESSIONS = 50
TRIAL = f"study s {{ design randomized; data {{ group = t; outcome = y; pretest = x }}; {GROUPS} }}"


def _rows(count: int) -> Columns:
    case, time = np.divmod(np.arange(count), SESSIONS)
    treated = time > 10 + case % 20
    return {
        "case": np.char.add("Case ", case.astype(str)),
        "time": time + 1,
        "phase": np.where(treated, "treatment", "baseline"),
        "outcome": np.random.default_rng(SEED).normal(50 + 10 * treated, 8).round(2),
    }


def _by_office(ending: str, csv: Path) -> Path:
    words = ["soffice", "--headless", "--convert-to", ending, "--outdir", str(csv.parent), str(csv)]
    subprocess.run(words, check=True, capture_output=True)
    return csv.with_suffix(f".{ending}")


def _by_r(writer: str, ending: str, csv: Path) -> Path:
    path = csv.with_suffix(f".{ending}")
    subprocess.run(["Rscript", "-e", f'{writer}(read.csv("{csv}"), "{path}")'], check=True)
    return path


# Each format: how a CSV file becomes one, and the fastest reader in R.
FORMATS: dict[str, tuple[Callable[[Path], Path], str | None]] = {
    "CSV": (Path, "data.table::fread(file, nThread = 1)"),
    "xlsx": (partial(_by_office, "xlsx"), "readxl::read_excel(file)"),
    "xls": (partial(_by_office, "xls"), "readxl::read_excel(file)"),
    "ODS": (partial(_by_office, "ods"), None),
    "SPSS": (partial(_by_r, "haven::write_sav", "sav"), "haven::read_sav(file)"),
    "Stata": (partial(_by_r, "haven::write_dta", "dta"), "haven::read_dta(file)"),
    "RDS": (partial(_by_r, "saveRDS", "rds"), "readRDS(file)"),
}

JOBS = [
    *(
        # An xls sheet ends at row 65,536.
        Job(
            f"{name} file; rows", 600 if name == "xls" else 1000, study(""), _rows, peer, convert=to
        )
        for name, (to, peer) in FORMATS.items()
    ),
    Job(
        *("CSV file, 3 of 15 columns; rows", 1000, TRIAL, people),
        'data.table::fread(file, select = c("t", "x", "y"), nThread = 1)',
        convert=Path,
    ),
    Job("columns in memory; rows", 1000, study(""), _rows, command=None),
]
