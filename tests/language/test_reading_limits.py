"""Data past a limit are refused quickly, in a process with little memory."""

import gzip
import json
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.reading import HEADER, assert_same, read, save_xlsx, simulated_rows, spec
from tests.running import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

SHEETS = {"Data": [HEADER, *simulated_rows()]}
CAPPED = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_DATA, (700_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from sclang.cli import execute
sys.exit(execute(sys.argv[1:]))
"""


def many_rows(folder):
    (folder / "a.csv").write_text(",".join(HEADER) + "\n" + "1\n" * 5_000_001)
    return "a.csv", "5,000,000"


def short_rows_under_a_long_header(folder):
    (folder / "a.csv").write_text(",".join(HEADER) + "," * 10_000 + "\n" + "1\n" * 100_000)
    return "a.csv", "30,000,000"


def a_stray_cell(folder):
    save_xlsx(folder / "a.xlsx", SHEETS, lambda book: book["Data"].cell(1_000_000, 90, "x"))
    return "a.xlsx", "30,000,000"


def a_repeated_row(folder):
    from odf import opendocument, table

    document, grid = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    grid.addElement(row := table.TableRow(numberrowsrepeated=1_000_000))
    row.addElement(table.TableCell(valuetype="float", value=1, numbercolumnsrepeated=90))
    document.spreadsheet.addElement(grid)
    document.save(folder / "a.ods")
    return "a.ods", "30,000,000"


def a_workbook_that_swells(folder):
    path = save_xlsx(folder / "a.xlsx", SHEETS)
    with (
        ZipFile(path, "a", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as member,
    ):
        for _ in range(101):
            member.write(b" " * 10_000_000)
    return "a.xlsx", "1,000 MB"


def an_r_file_that_swells(folder):
    (folder / "a.rds").write_bytes(gzip.compress(bytes(10_000_000)) * 300)
    return "a.rds", "200 MB"


@pytest.mark.parametrize(
    "make",
    [
        many_rows,
        short_rows_under_a_long_header,
        a_stray_cell,
        a_repeated_row,
        a_workbook_that_swells,
        an_r_file_that_swells,
    ],
)
def test_past_a_limit(tmp_path, make):
    name, limit = make(tmp_path)
    (tmp_path / "a.sc").write_text(spec(name))
    words = [sys.executable, "-c", CAPPED, "check", tmp_path / "a.sc", "--format", "json"]
    finished = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    assert finished.returncode == 1 and finished.stdout, finished.stderr
    (found,) = json.loads(finished.stdout)["diagnostics"]
    assert found["code"] == "data-too-large" and limit in found["message"]


def test_a_far_cell_that_is_only_formatted_does_not_count(tmp_path):
    def dress(book):
        book["Data"].cell(1_000_000, 900).number_format = "0.0"

    assert_same(read(save_xlsx(tmp_path / "a.xlsx", SHEETS, dress)))
