"""Excel and ODS workbooks."""

import shutil
import subprocess
from datetime import date, timedelta

import pytest

import sclang
from tests.reading import (
    DIFFERENCE,
    HEADER,
    ROLES,
    as_columns,
    assert_same,
    read,
    refused,
    save_csv,
    save_xlsx,
    simulated_rows,
    spec,
)
from tests.running import run

ROWS = simulated_rows()
BY_SHEET = f"{ROLES}; study = sheet"


def dressed(path):
    """A title, dates, percentages and cases in merged cells, after a sheet of notes."""
    rows = [[c, date(2024, 1, 1) + timedelta(t), p, y / 100] for c, t, p, y in ROWS]

    def dress(book):
        sheet = book["Data"]
        for cell in sheet["D"]:
            cell.number_format = "0.0%"
        for cells in ("A1:D1", "A4:A13", "A14:A25", "A26:A38"):
            sheet.merge_cells(cells)

    return save_xlsx(
        path, {"Notes": [["case"], ["x"]], "Data": [["Title"], [], HEADER, *rows]}, dress
    )


def test_a_sheet_is_read_as_it_is_shown(tmp_path):
    results = read(dressed(tmp_path / "a.xlsx"))
    assert_same(results)
    assert results.accounts[0].source.endswith('a.xlsx, sheet "Data"')


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("ending", ["ods", "xls", "xlsx"])
def test_libreoffice_saves_the_same_data(tmp_path, ending):
    profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
    words = ["--headless", "--convert-to", ending, "--outdir", tmp_path / "saved"]
    subprocess.run(["soffice", profile, *words, dressed(tmp_path / "a.xlsx")], check=True)
    assert_same(read(tmp_path / "saved" / f"a.{ending}"))


def test_percentages_in_xls_and_ods(tmp_path):
    import xlwt
    from odf import opendocument, table, text

    old, document = xlwt.Workbook(), opendocument.OpenDocumentSpreadsheet()
    sheet, grid = old.add_sheet("Data"), table.Table(name="Data")
    for at, row in enumerate([HEADER, *ROWS]):
        grid.addElement(line := table.TableRow())
        for column, cell in enumerate(row):
            if at and column == 3:
                sheet.write(at, column, cell / 100, xlwt.easyxf(num_format_str="0%"))
                line.addElement(table.TableCell(valuetype="percentage", value=cell / 100))
            else:
                sheet.write(at, column, cell)
                line.addElement(own := table.TableCell(valuetype="string"))
                own.addElement(text.P(text=str(cell)))
    document.spreadsheet.addElement(grid)
    old.save(tmp_path / "a.xls")
    document.save(tmp_path / "a.ods")
    assert_same(read(tmp_path / "a.xls"))
    assert_same(read(tmp_path / "a.ods"))


def test_a_percent_sign_that_is_only_printed_does_not_scale(tmp_path):
    def dress(book):
        for cell in book["Data"]["D"]:
            cell.number_format = '0.0"%"'

    assert_same(read(save_xlsx(tmp_path / "a.xlsx", {"Data": [HEADER, *ROWS]}, dress)))


def test_a_stored_number_is_not_reread_under_a_decimal_comma(tmp_path):
    rows = [[*row[:3], 1.234] for row in ROWS[:-1]]
    path = save_xlsx(tmp_path / "a.xlsx", {"Data": [HEADER, *rows, [*ROWS[-1][:3], "2,5"]]})
    assert_same(read(path, results=DIFFERENCE), [*rows, [*ROWS[-1][:3], 2.5]], results=DIFFERENCE)


def test_an_error_cell_is_named_and_a_merged_outcome_is_not_repeated(tmp_path):
    rows = [HEADER, [*ROWS[0][:3], "#DIV/0!"], *ROWS[1:]]
    path = save_xlsx(tmp_path / "a.xlsx", {"Data": rows}, lambda b: b["Data"].merge_cells("D6:D7"))
    (error,) = refused(path)
    assert "#DIV/0!" in error.message and error.data.rows == (2,)
    assert read(path, roles=f'{ROLES}; missing = "#DIV/0!"').accounts[0].missing == 2


def test_a_sheet_is_never_guessed(tmp_path):
    other = simulated_rows(2)
    path = save_xlsx(tmp_path / "a.xlsx", {"One": [HEADER, *ROWS], "Two": [HEADER, *other]})
    assert [found.code for found in refused(path)] == ["ambiguous-sheet"]
    assert_same(read(path, roles=f'{ROLES}; sheet = "two"'), other)
    assert '"Two"' in refused(path, roles=f'{ROLES}; sheet = "Twoo"')[0].help
    text = save_csv(tmp_path / "a.csv", [HEADER, *ROWS])
    assert refused(text, roles=f'{ROLES}; sheet = "Two"')[0].code == "no-sheet"


def test_a_sheet_for_each_case(tmp_path):
    sheets = {case: [HEADER[1:], *(r[1:] for r in ROWS if r[0] == case)] for case, *_ in ROWS}
    roles = ROLES.replace("= case", "= sheet")
    path = save_xlsx(
        tmp_path / "a.xlsx",
        sheets | {"Old": sheets["Ann"]},
        lambda book: setattr(book["Old"], "sheet_state", "hidden"),
    )
    results = read(path, roles=roles)
    assert_same(results)
    assert 'Sheets not read, as they are hidden: "Old".' in results.accounts[0].inferences
    sheets["Bob"][0] = ["session", "phase", "scores"]
    (error,) = refused(save_xlsx(path, sheets), roles=roles)
    assert error.code == "no-column" and 'sheet "Bob"' in error.message


def edited(rows, at, column, cell):
    return [
        HEADER,
        *rows[:at],
        [*rows[at][:column], cell, *rows[at][column + 1 :]],
        *rows[at + 1 :],
    ]


HARMLESS = [
    lambda rows: [HEADER, *rows],
    lambda rows: [["Table 1"], [], HEADER, *rows, [], ["Read off figure 2"]],
    lambda rows: [row[::-1] for row in [[name.upper() + " " for name in HEADER], *rows]],
    lambda rows: [HEADER, *([c, t + 0.04 * (-1) ** t, p, y] for c, t, p, y in rows)],
    lambda rows: [HEADER, *([c, t, p.lower() + " ", f"{y}%"] for c, t, p, y in rows)],
    lambda rows: [HEADER, *([c, date(2024, 3, t), p, str(y)] for c, t, p, y in rows)],
    lambda rows: [[None, *row, " "] for row in [HEADER, *rows[::-1]]],
]
FAULTS = [
    ("not-numbers", lambda rows: edited(rows, 2, 3, "absent")),
    ("repeated-time", lambda rows: edited(rows, 2, 1, 2)),
    ("blank-cell", lambda rows: edited(rows, 2, 2, None)),
    ("blank-cell", lambda rows: edited(rows, 2, 0, None)),
    ("design-mismatch", lambda rows: edited(rows, 8, 2, "A")),
    ("no-column", lambda rows: [[*HEADER[:3], "DV"], *rows]),
]


def test_a_review_of_126_untidy_studies(tmp_path):
    data = {f"Study {at}": simulated_rows(at) for at in range(126)}
    faulty = {f"Study {at}": FAULTS[at // 4 % len(FAULTS)] for at in range(1, 126, 4)}
    sheets = {
        name: (faulty[name][1] if name in faulty else HARMLESS[at % len(HARMLESS)])(rows)
        for at, (name, rows) in enumerate(data.items())
    }
    path = save_xlsx(tmp_path / "a.xlsx", {"Codebook": [["case", "who"]], **sheets})
    program = sclang.compile(spec(path.name, BY_SHEET, results=DIFFERENCE), tmp_path)
    results = program.run()
    sound = [[*row, name] for name, rows in data.items() if name not in faulty for row in rows]
    clean = run(spec(roles=BY_SHEET, results=DIFFERENCE), s=as_columns(sound, [*HEADER, "sheet"]))
    estimated = {(r.study, r.case): r.estimate for r in results["s.d"].select() if r.estimate}
    assert estimated == pytest.approx(
        {(r.study, r.case): r.estimate for r in clean["s.d"].select()}
    )
    assert {row.study for row in results["s.d"].select(estimate=None)} == set(faulty)
    (account,) = results.accounts
    assert (account.used, account.unusable) == (len(sound), len(faulty) * len(ROWS))
    checked = [found for found in program.check() if found.data]
    assert {(found.data.file.split('"')[1], found.code) for found in checked} == {
        (name, code) for name, (code, _) in faulty.items()
    }
    assert all(found.data.rows for found in checked if found.code != "no-column")


def test_where_leaves_a_faulty_sheet_out(tmp_path):
    sheets = {"One": [HEADER, *ROWS], "Means": [HEADER[:3], ["Ann", 1, "A"]]}
    results = read(
        save_xlsx(tmp_path / "a.xlsx", sheets), roles=f'{BY_SHEET}; where sheet != "Means"'
    )
    assert_same(results)
    assert results.accounts[0].filtered == 1


def test_a_formula_that_was_never_worked_out_is_not_missing(tmp_path):
    rows = [HEADER, *ROWS[:-1], [*ROWS[-1][:3], "=1+1"]]
    (error,) = refused(save_xlsx(tmp_path / "a.xlsx", {"Data": rows}))
    assert (error.code, error.data.rows, error.data.column) == ("unsaved-formula", (36,), "score")
    elsewhere = {"Data": [[*HEADER, "twice"], *([*row, "=2*D2"] for row in ROWS)], "Sums": [["=1"]]}
    assert_same(read(save_xlsx(tmp_path / "b.xlsx", elsewhere)))


@pytest.mark.parametrize("saved", [0, ROWS[0][3]])
def test_a_script_may_save_zero_for_every_formula(tmp_path, saved):
    import xlsxwriter

    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([HEADER, *ROWS]):
            sheet.write_row(at + 2, 1, row)
        sheet.write_formula(3, 4, f"={ROWS[0][3]}", value=saved)
    if saved:
        assert_same(read(path))
    else:
        assert refused(path)[0].code == "unsaved-formula"
