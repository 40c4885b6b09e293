"""The workbook, as another library reads it."""

from io import BytesIO
from math import inf
from zipfile import ZipFile

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import sclang
from sclang.report import workbook
from sclang.report.workbook import to_xlsx
from sclang.rows import NUMBERS
from tests.report.runs import SHOWN, example, hostile


def sheets(results):
    book = CalamineWorkbook.from_filelike(BytesIO(to_xlsx(results)))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


def records(lines):
    return [dict(zip(lines[0], line, strict=True)) for line in lines[1:]]


def with_row(**fields):
    row = example("multiple_baseline").rows[0]._replace(**fields)
    return sclang.Results([row], (), {row.result: "f()"})


@pytest.mark.parametrize("name", ["reversal", "meta_analysis"])
def test_every_number_is_the_same_number(name):
    results = example(name)
    found = sheets(results)
    for row, record in zip(results.rows, records(found["Rows"]), strict=True):
        for field in NUMBERS:
            assert record[field] == ("" if (own := getattr(row, field)) is None else own)
    in_tables = {cell for line in found["Results"] for cell in line}
    headline = {getattr(row, field) for row in results.rows if row.primary for field in NUMBERS}
    assert headline - {None} <= in_tables


def test_points_bounds_and_limits_have_columns_of_their_own():
    results = example("meta_analysis")
    lines = sheets(results)["Results"]
    table = records(lines[[line[0] for line in lines].index("study") :])
    shown = next(line for line in table if line["study"] == "s5")
    row = results["disruption.prevalence"].row(study="s5", case="Case 1")
    headings = ("estimate", "lower bound", "upper bound", "lower limit", "upper limit")
    expected = ["", row.bound_lower, row.bound_upper, row.ci_lower, row.ci_upper]
    assert [shown[heading] for heading in headings] == expected


def test_labels_stay_text():
    found, file = sheets(hostile()), BytesIO(to_xlsx(hostile()))
    assert {line[0] for line in found["Results"]} >= SHOWN
    assert {record["case"] for record in records(found["Rows"])} >= SHOWN
    cells = [cell for sheet in openpyxl.load_workbook(file) for line in sheet for cell in line]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert all(cell.quotePrefix for cell in cells if cell.value in ("=1+1", "+A1", "@SUM(A1)"))
    assert not [name for name in ZipFile(file).namelist() if "external" in name]


def test_a_failure_is_at_the_top():
    found = sheets(hostile())
    assert "incomplete" in found["Results"][1][0] and "broken.d" in found["Results"][2][0]
    assert records(found["Messages"])[0]["kind"] == "error"


def test_what_excel_cannot_hold_is_marked():
    results = with_row(ci_lower=-inf, case="\U0001f600" * 20_000, term="half \ud83d")
    (record,) = records(sheets(results)["Rows"])
    assert (record["ci_lower"], record["term"].strip()) == ("-inf", "half")
    assert record["case"] == "\U0001f600" * 16_383 + "\u2026"


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 30)
    with pytest.raises(sclang.SpecError, match=r"30 rows at most, and a \.csv"):
        to_xlsx(example("meta_analysis"))
