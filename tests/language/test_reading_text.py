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
