import io
import re

import pytest
import xlsxwriter

import sclang
from sclang.authoring.examples import examples
from tests.running import SPECS, command


class Terminal(io.StringIO):
    def isatty(self):
        return True


def sheet(folder, orders, header="Pupil,Session no.,Condition,Words correct score"):
    lines = [
        f"{name},{time},{phase},{10 + 9 * (phase == 'B') + (time * 7 + case) % 5 + 3 * case}"
        for case, (name, order) in enumerate(zip(("Ann", "Bo", "Cy"), orders, strict=True))
        for time, phase in enumerate(order, start=1)
    ]
    path = folder / "Class 3.csv"
    path.write_text("\n".join([header, *lines]))
    return path


STAGGERED = ["AAAAABBBBBBBBB", "AAAAAAABBBBBBB", "AAAAAAAAABBBBB"]


@pytest.mark.parametrize(
    ("orders", "design"),
    [
        (STAGGERED, "multiple_baseline"),
        (["AAABBBAAABBB"] * 3, "reversal"),
        (["ABBABAABAB"] * 3, "alternating"),
    ],
)
def test_answers_at_a_terminal_give_a_spec_that_runs(orders, design, tmp_path, monkeypatch):
    data = sheet(tmp_path, orders)
    monkeypatch.setattr("sys.stdin", Terminal("1\nwhat?\n2\n1\n1\n"))
    assert command("init", data).status == 0
    spec = data.with_suffix(".sc")
    assert f"design {design}" in spec.read_text()
    results = sclang.load(spec).run()
    assert results["class_3.g"].estimate > 0
    assert results["class_3.overlap"].row(case="Ann").estimate == 1
    assert command("fmt", "--check", spec).status == 0


def test_what_must_not_be_guessed_is_left_for_check_to_point_to(tmp_path, monkeypatch):
    data = sheet(tmp_path, STAGGERED, "Pupil,Session no.,Condition,wpm")
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n2\n1\n1\n"))
    command("init", data)
    spec = data.with_suffix(".sc")
    assert "outcome = wpm" in spec.read_text() and '"A" (21 rows)' in spec.read_text()
    gaps = [(found.code, re.findall("`(.*?)`", found.message)[0]) for found in sclang.check(spec)]
    assert gaps == [("gap", name) for name in ("baseline", "treatment", "recording", "improvement")]


def test_an_existing_spec_is_kept(tmp_path):
    data = sheet(tmp_path, STAGGERED)
    data.with_suffix(".sc").write_text("mine")
    assert command("init", data).status == 1
    assert data.with_suffix(".sc").read_text() == "mine"


@pytest.mark.parametrize("name", examples())
def test_an_example_comes_with_all_that_it_reads(name, tmp_path):
    assert command("init", "--example", name, "-o", tmp_path / "new").status == 0
    copy = tmp_path / "new" / f"{name}.sc"
    assert copy.read_text() == (SPECS / copy.name).read_text()
    assert command("check", copy).status == 0


def test_an_edited_example_is_kept(tmp_path):
    (tmp_path / "reversal.sc").write_text("mine")
    assert command("init", "--example", "reversal", "-o", tmp_path).status == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_examples_are_listed_in_whole_short_lines():
    status, out, _ = command("init", "--example")
    assert status == 0 and max(map(len, out.splitlines())) < 100
    for name, purpose in examples().items():
        assert purpose in out
        assert (SPECS / f"{name}.sc").read_text().startswith(f"# {purpose}.\n")
    assert command("init", "--example", "nonesuch").status == 2


@pytest.fixture
def drafted(tmp_path, monkeypatch):
    """Drafts a spec for a workbook, with the answers given at a terminal."""

    def draft(sheets, answers=""):
        with xlsxwriter.Workbook(tmp_path / "mine.xlsx") as book:
            for name, rows in sheets.items():
                own = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    own.write_row(at, 0, row)
        monkeypatch.setattr("sys.stdin", Terminal("\n".join(answers)))
        assert command("init", tmp_path / "mine.xlsx").status == 0
        assert command("fmt", "--check", tmp_path / "mine.sc").status == 0
        return tmp_path / "mine.sc"

    return draft


STARTS = {"Ann": 5, "Bo": 7, "Cy": 9}
TIMES = range(1, 14)
HEADER = ["Pupil", "Session", "Phase", "Score"]


def score(name, time):
    return 10 + 9 * (time >= STARTS[name]) + (time * 7 + len(name)) % 5 + STARTS[name]


LONG = [[n, t, "AB"[t >= STARTS[n]], score(n, t)] for n in STARTS for t in TIMES]


def fill(spec, *changes):
    text = spec.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    spec.write_text(text)
    return sclang.load(spec).run()


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": [["Table 1. Words read"], ["Spring", 2020], [], HEADER, *LONG]},
        {"Notes": [["Coded in May"]]}
        | {n: [HEADER[1:], *(row[1:] for row in LONG if row[0] == n)] for n in STARTS},
        {
            "Data": [
                ["Pupil", "Session", "Baseline", "Treatment"],
                *([n, t, *([y, None] if p == "A" else [None, y])] for n, t, p, y in LONG),
            ]
        },
    ],
    ids=["titles", "a sheet for each case", "a column for each phase"],
)
def test_other_layouts_give_the_long_tables_result(sheets, drafted):
    plain = drafted({"Data": [HEADER, *LONG]}, "1211")
    expected = fill(plain)["mine.g"].estimate
    plain.unlink()
    assert fill(drafted(sheets, "1211"))["mine.g"].estimate == pytest.approx(expected)


def test_sheets_that_name_their_cases_are_studies(drafted):
    spec = drafted({"Smith": [HEADER, *LONG], "Lee": [HEADER, *LONG]}, "1211")
    by_sheet = 'improvement by sheet { "Lee" = decrease; "Smith" = increase }'
    pooling = ("# To average the studies: ", "")
    results = fill(spec, ("improvement increase", by_sheet), pooling)
    assert {row.study: row.estimate for row in results["mine.overlap"].select(case="Bo")} == {
        "Lee": 0,
        "Smith": 1,
    }
    assert results["mine.overall"].estimate == pytest.approx(0.5)


def test_a_column_for_each_session_leaves_the_starts_open(drafted):
    rows = [[name, *(score(name, time) for time in TIMES)] for name in STARTS]
    spec = drafted({"Data": [["Pupil", *(f"Session {t}" for t in TIMES)], *rows]}, "11")
    results = fill(spec, *((f'"{n}") = ?', f'"{n}") = {t}') for n, t in STARTS.items()))
    assert [row.estimate for row in results["mine.overlap"].select()] == [1, 1, 1]


def test_a_column_for_each_case_is_asked_about_or_offered(drafted):
    rows = [[t, "AB"[t > 6], *(score(name, t) for name in STARTS)] for t in TIMES]
    sheets = {"Data": [["Session", "Phase", *STARTS], *rows]}
    spec = drafted(sheets, "41211")
    assert [row.case for row in fill(spec)["mine.overlap"].select()] == list(STARTS)
    spec.unlink()
    assert "# case = heading; outcome = [Ann, Bo, Cy]" in drafted(sheets).read_text()


def test_proportions_are_offered_and_the_missing_details_named(drafted):
    spec = drafted({"Data": [HEADER, *([*row[:3], row[3] / 50] for row in LONG)]}, "12511")
    assert "recording partial_interval(scale = proportion)" in spec.read_text()
    details = re.search("figures for `(.*?)`", spec.read_text())[1]
    bounds = "log_prevalence_ratio() given mean_duration >= 20 s"
    results = fill(
        spec, ("proportion)", f"proportion, {details})"), ("log_response_ratio()", bounds)
    )
    assert results["mine.ratio"].row(case="Ann").bound_lower > -1


def pupils(class_of):
    rows = [[n, class_of(n), "CT"[n // 5 % 2], n % 7, n % 5 + n % 7] for n in range(40)]
    return {"Data": [["ID", "Class", "Condition", "Pretest", "Posttest"], *rows]}


@pytest.mark.parametrize(
    ("class_of", "is_cluster"),
    [(lambda n: n // 5, True), (lambda n: n % 4, False), (lambda n: n // 5 % 2, False)],
)
def test_whole_classes_in_a_group_are_clusters(class_of, is_cluster, drafted):
    spec = drafted(pupils(class_of), "112")
    assert ("cluster = Class" in spec.read_text()) == is_cluster
    assert (fill(spec)["mine.effect"].df < 10) == is_cluster


def test_an_observational_draft_runs_and_claims_nothing(drafted):
    spec = drafted(pupils(lambda n: n % 4), "212")
    assert list(fill(spec)) == ["mine.difference"]
    assert fill(spec, ("# estimate", "estimate"))["mine.effect"].assumptions == ("ignorability",)


def test_each_of_several_files_gets_a_draft_though_one_is_missing(tmp_path):
    first = sheet(tmp_path, STAGGERED).rename(tmp_path / "first.csv")
    last = sheet(tmp_path, ["AAABBBAAABBB"] * 3)
    status, _, err = command("init", first, tmp_path / "absent.csv", last)
    assert status == 1 and "absent.csv" in err
    assert "design multiple_baseline" in first.with_suffix(".sc").read_text()
    assert "design reversal" in last.with_suffix(".sc").read_text()
