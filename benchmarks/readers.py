"""Reading a file and validating its rows, with no estimate. R only reads it."""

import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.groups import GROUPS, people
from benchmarks.job import Columns, Job
from benchmarks.single_case import study

SIZES = (1_000, 100_000, 1_000_000)
SESSIONS = 50
TRIAL = f"study s {{ design randomized; data {{ group = t; outcome = y; pretest = x }}; {GROUPS} }}"


def _rows(count: int) -> Columns:
    case, time = np.divmod(np.arange(count), SESSIONS)
    treated = time > 10 + case % 20
    return {
        "case": np.char.add("Case ", case.astype(str)),
        "time": time + 1,
        "phase": np.where(treated, "treatment", "baseline"),
        "outcome": np.random.default_rng(1).normal(50 + 10 * treated, 8).round(2),
    }


def _by_office(ending: str, csv: Path) -> Path:
    words = ["soffice", "--headless", "--convert-to", ending, "--outdir", str(csv.parent), str(csv)]
    subprocess.run(words, check=True, capture_output=True)
    return csv.with_suffix(f".{ending}")


def _by_r(writer: str, ending: str, csv: Path) -> Path:
    path = csv.with_suffix(f".{ending}")
    subprocess.run(["Rscript", "-e", f'{writer}(read.csv("{csv}"), "{path}")'], check=True)
    return path


# Each format: how a CSV file becomes one, and a reader in R: the fastest, unless it is named.
FORMATS: dict[str, tuple[Callable[[Path], Path], str | None]] = {
    "CSV": (Path, "data.table::fread(file, nThread = 1)"),
    "CSV, against read.csv": (Path, "read.csv(file)"),
    "xlsx": (partial(_by_office, "xlsx"), "readxl::read_excel(file)"),
    "xls": (partial(_by_office, "xls"), "readxl::read_excel(file)"),
    "ODS": (partial(_by_office, "ods"), None),
    "SPSS": (partial(_by_r, "haven::write_sav", "sav"), "haven::read_sav(file)"),
    "Stata": (partial(_by_r, "haven::write_dta", "dta"), "haven::read_dta(file)"),
    "RDS": (partial(_by_r, "saveRDS", "rds"), "readRDS(file)"),
}

JOBS = [
    *(
        Job(
            f"reading {size:,} rows of {name}",
            study(""),
            partial(_rows, size),
            peer,
            peer_data=partial(_rows, SESSIONS),
            convert=convert,
        )
        for name, (convert, peer) in FORMATS.items()
        for size in ((1_000, 65_000) if name == "xls" else SIZES)  # An xls sheet ends at 65,536.
    ),
    *(
        Job(
            f"reading 100,000 rows of a trial, 3 of 15 columns, against {name}",
            TRIAL,
            partial(people, 100_000),
            peer,
            peer_data=partial(_rows, SESSIONS),
            convert=Path,
        )
        for name, peer in (
            ("fread", 'data.table::fread(file, select = c("t", "x", "y"), nThread = 1)'),
            ("read.csv", "read.csv(file)"),
        )
    ),
    *(Job(f"reading {size:,} rows in memory", study(""), partial(_rows, size)) for size in SIZES),
]
