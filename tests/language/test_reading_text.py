"""CSV files and data frames, as people really have them."""

import csv
from datetime import date, timedelta

import numpy as np
import pytest

from tests.reading import (
    DIFFERENCE,
    HEADER,
    ROLES,
    as_columns,
    assert_same,
    read,
    refused,
    save_csv,
    simulated_rows,
    spec,
)
from tests.running import refusal, run

ROWS = simulated_rows()


def respelt(column, spell):
    return [[spell(cell) if at == column else cell for at, cell in enumerate(row)] for row in ROWS]


def day(session):
    return date(2024, 1, 9) + timedelta(session)


@pytest.mark.parametrize(
    ("rows", "saved", "inference"),
    [
        ([HEADER, *ROWS], {"delimiter": "\t", "encoding": "utf-16"}, "UTF-16 text, with tabs"),
        ([HEADER, *ROWS], {"delimiter": " "}, "with spaces"),
        ([HEADER, *ROWS], {"quoting": csv.QUOTE_ALL, "lineterminator": "\r"}, "with commas"),
        ([["Étude 1"], [], HEADER, *ROWS], {"encoding": "cp1252"}, "header is in row 3"),
        ([HEADER, *respelt(3, lambda y: str(y).replace(".", ","))], {"delimiter": ";"}, "comma is"),
        ([HEADER, *respelt(3, lambda y: f"{y}%")], {}, "45% is read as 45"),
        ([HEADER, *respelt(1, lambda t: f"{day(t):%d/%m/%Y}")], {}, "counted in days"),
        ([HEADER, *respelt(1, lambda t: t + 0.03 * (-1) ** t)], {}, "rounded"),
        ([HEADER, *ROWS[:-1], ["CY ", *ROWS[-1][1:]]], {}, "spellings count as one"),
        ([["", *row, " ", ""] for row in [HEADER, *ROWS, [" "]]], {}, "with commas"),
    ],
)
def test_a_saved_file_gives_the_clean_result_and_says_how(tmp_path, rows, saved, inference):
    results = read(save_csv(tmp_path / "a.csv", rows, **saved))
    assert_same(results)
    (account,) = results.accounts
    assert account.read == account.used == len(ROWS)
    assert any(inference in note for note in account.inferences)


def test_footnotes_and_a_repeated_header_are_padding(tmp_path):
    rows = [HEADER, *ROWS[:10], HEADER, *ROWS[10:], [], ["Source: simulated"], ["n = 3"]]
    results = read(save_csv(tmp_path / "a.csv", rows))
    assert_same(results)
    reasons = {part.reason: part.place.rows for part in results.accounts[0].reasons}
    assert reasons == {"the header again": (12,), "notes under the table": (39, 40)}


def test_a_last_row_with_one_cell_is_no_footnote_unless_it_is_set_off(tmp_path):
    errors = refused(save_csv(tmp_path / "a.csv", [HEADER, *ROWS, ["Cy"]]))
    assert {(found.code, found.data.rows) for found in errors} == {("blank-cell", (37,))}


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([HEADER, ["", "day", "", "(% correct)"], *ROWS], "units under the header"),
        ([HEADER, ["---"] * 4, *ROWS], "units under the header"),
        ([HEADER, *ROWS, ["Total", 224, "", 1672.4]], "summary"),
        ([HEADER, *ROWS, [], ["", "", "Mean", 47], ["", "", "SD", 9], [], ["Simulated"]], "notes"),
        ([["```csv"], HEADER, *ROWS, ["```"]], "notes under the table"),
    ],
)
def test_units_totals_and_fences_are_padding(tmp_path, rows, reason):
    results = read(save_csv(tmp_path / "a.csv", rows))
    assert_same(results)
    assert results.accounts[0].used == len(ROWS) and reason in results.account_text()


def test_a_total_in_a_column_without_a_role_is_not_a_person(tmp_path):
    rows = [["name", "x", "y"], ["a", 1, 2], ["b", 2, 4], ["c", 3, 5], ["d", 4, 8]]
    text = "study s { design observational; data { predictor = x; outcome = y; %s }\n"
    text += "estimate e = slope() }"
    path = save_csv(tmp_path / "a.csv", [*rows, ["Total", 10, 19]])
    assert run(text % "", s=path)["s.e"].estimate == pytest.approx(1.9)
    assert run(text % 'where name != "Total"', s=path).accounts[0].filtered == 1


def test_a_measure_may_be_called_total(tmp_path):
    rows = [["scale", "y", "se"], ["Reading", 1, 1], ["Math", 2, 1], ["Writing", 2, 1]]
    text = "synthesis s { data { measure = scale; estimate = y; se = se }; estimate e = pool() }"
    path = save_csv(tmp_path / "a.csv", [*rows, ["Total", 5, 1]])
    assert run(text, s=path).accounts[0].used == 4


def test_nan_is_missing_but_nan_is_also_a_name(tmp_path):
    rows = [[case.replace("Cy", "Nan"), *rest] for case, *rest in ROWS]
    saved = [[*rows[0][:3], "NaN"], [*rows[1][:3], "nan"], *rows[2:]]
    blanks = [[*row[:3], None] for row in rows[:2]]
    assert_same(read(save_csv(tmp_path / "a.csv", [HEADER, *saved])), [*blanks, *rows[2:]])


def test_a_mistyped_number_is_not_offered_as_a_missing_code(tmp_path):
    (error,) = refused(save_csv(tmp_path / "a.csv", [HEADER, [*ROWS[0][:3], "1,5"], *ROWS[1:]]))
    assert error.data.rows == (2,) and "decimal mark" in error.help and "missing" not in error.help


@pytest.mark.parametrize(("heading", "time"), [("Date", "date"), ("t", "day_first(t)"), ("t", "t")])
def test_the_day_numbers_of_a_spreadsheet(tmp_path, heading, time):
    rows = [["case", heading, "phase", "score"], *respelt(1, lambda t: 45_300 + t)]
    parts = {"results": "times { A = 3; B = 9 };" * (time != "t") + "estimate g = bc_smd(MB4)"}
    found = read(save_csv(tmp_path / "a.csv", rows), roles=ROLES.replace("session", time), **parts)
    assert "45301 is 10 January 2024" in found.account_text()
    assert found["s.g"].estimate == pytest.approx(
        run(spec(**parts), s=as_columns(ROWS))["s.g"].estimate
    )


def test_a_column_without_a_role_is_read_when_a_model_names_it(tmp_path):
    rows = [[*row, row[1] % 3] for row in ROWS]
    wanted = "model m { fixed level + treatment + site; random level by case }\n"
    wanted += "estimate g = bc_smd(m)"
    found = read(save_csv(tmp_path / "a.csv", [[*HEADER, "site"], *rows]), results=wanted)
    expected = run(spec(results=wanted), s=as_columns(rows, [*HEADER, "site"]))
    assert found["s.g"].estimate == expected["s.g"].estimate


def test_a_row_that_is_filled_only_in_other_columns_is_counted(tmp_path):
    rows = [[*HEADER, "remark"], *ROWS[:5], ["", "", "", "", "holiday"], [], *ROWS[5:]]
    (account,) = read(save_csv(tmp_path / "a.csv", rows)).accounts
    assert (account.read, account.padding) == (len(ROWS) + 1, 1)


def test_rows_keep_their_numbers_far_down_a_file(tmp_path):
    rows = [HEADER, *(["Ann", t, "AB"[t > 9], 1] for t in range(700))]
    rows[600] = [*rows[600], 5]
    (error,) = refused(save_csv(tmp_path / "a.csv", rows))
    assert (error.code, error.data.rows) == ("malformed-row", (601,))


@pytest.mark.parametrize("content", [b"", b"\n\n", b"case,session,phase,score\n", b"\0\1\2" * 9])
@pytest.mark.parametrize("ending", ["csv", "xlsx", "xls", "ods", "sav", "dta", "rds", "numbers"])
def test_an_empty_or_foreign_file_is_refused_in_words(tmp_path, content, ending):
    (tmp_path / f"a.{ending}").write_bytes(content)
    codes = {found.code for found in refused(tmp_path / f"a.{ending}")}
    assert codes <= {"unreadable-data", "no-column", "no-rows"}


def test_each_measure_may_write_its_numbers_and_times_in_its_own_way():
    shares = [[case, day(t), phase, f"{y}%", "share"] for case, t, phase, y in ROWS]
    table = as_columns([*([*row, "count"] for row in ROWS), *shares], [*HEADER, "what"])
    found = run(spec(roles=f"{ROLES}; measure = what"), s=table)["s.g"]
    assert found.row(measure="share").estimate == pytest.approx(found.row(measure="count").estimate)


def frames(columns):
    import pandas
    import polars
    import pyarrow

    plain = pandas.DataFrame(columns)
    arrow = pyarrow.table(columns)
    yield from (plain, plain.convert_dtypes(), plain.convert_dtypes(dtype_backend="pyarrow"))
    yield plain.astype({"case": "category", "score": "float32"}).set_index(["case", "session"])
    yield polars.DataFrame(columns).cast({"case": polars.Categorical})
    yield polars.LazyFrame(columns)
    yield from (arrow, arrow.to_batches()[0])
    yield arrow.set_column(0, "case", arrow["case"].dictionary_encode())


@pytest.mark.parametrize("times", [int, day])
def test_every_kind_of_data_frame_reads_alike(times):
    rows = respelt(1, times)
    rows[5][3] = None
    for frame in frames(as_columns(rows)):
        results = run(spec(), s=frame)
        assert_same(results, [*ROWS[:5], [*ROWS[5][:3], np.nan], *ROWS[6:]])
        assert results.accounts[0].missing == 1


def test_a_null_label_in_a_data_frame_is_never_filled_in():
    columns = as_columns(ROWS)
    columns["case"][4] = None
    for frame in frames(columns):
        (error,) = refusal(spec(results=DIFFERENCE), s=frame)
        assert (error.code, error.data.rows) == ("blank-cell", (5,))
