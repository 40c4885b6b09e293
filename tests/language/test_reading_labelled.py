"""SPSS, Stata and R files."""

import shutil
import subprocess
import sys

import pandas
import pyreadstat
import pytest

from tests.reading import (
    HEADER,
    ROLES,
    STARTS,
    as_columns,
    assert_same,
    read,
    refused,
    save_csv,
    simulated_rows,
    spec,
)
from tests.running import run

ROWS = simulated_rows()
WITH_GAP = [[*ROWS[0][:3], None], *ROWS[1:]]
CASES = dict(enumerate(STARTS, 1))


def coded(path, rows=ROWS, labels=(), **options):
    frame = pandas.DataFrame(as_columns(rows)).rename(columns={"case": "who"})
    frame["who"] = frame["who"].map({case: code for code, case in CASES.items()})
    frame["phase"] = frame["phase"].map({"A": 0, "B": 1})
    write = pyreadstat.write_sav if path.suffix == ".sav" else pyreadstat.write_dta
    labels = {"who": CASES, "phase": {0: "A", 1: "B"}, **dict(labels)}
    write(frame, str(path), variable_value_labels=labels, **options)
    return path


WHO = ROLES.replace("= case", "= who")


@pytest.mark.parametrize("ending", ["sav", "dta"])
@pytest.mark.parametrize(
    "phases", ['baseline = "A"; treatment = "B"', "baseline = 0; treatment = 1"]
)
def test_a_spec_may_give_the_label_or_the_code(tmp_path, ending, phases):
    assert_same(read(coded(tmp_path / f"a.{ending}", WITH_GAP), roles=WHO, phases=phases), WITH_GAP)


def test_codes_for_missing_outcomes(tmp_path):
    rows, labels = [[*ROWS[0][:3], 99], *ROWS[1:]], {"score": {99: "Absent"}}
    declared = coded(tmp_path / "a.sav", rows, labels, missing_ranges={"score": [99]})
    assert_same(read(declared, roles=WHO), WITH_GAP)
    undeclared = coded(tmp_path / "b.sav", rows, labels)
    assert '99 for "Absent"' in read(undeclared, roles=WHO).to_text()
    assert_same(read(undeclared, roles=f'{WHO}; missing = "Absent"'), WITH_GAP)


def test_two_codes_with_one_label_stay_apart(tmp_path):
    path = coded(tmp_path / "a.sav", labels={"who": {1: "Sam", 2: "Sam", 3: "Cy"}})
    cases = {row.case for row in read(path, roles=WHO)["s.d"].select()}
    assert cases == {"Sam (1)", "Sam (2)", "Cy"}


def test_a_fully_labelled_covariate_is_categories_and_not_its_codes(tmp_path):
    sites = {1: "home", 2: "clinic", 3: "school"}
    frame = pandas.DataFrame(as_columns(ROWS)).assign(site=lambda own: 1 + own["session"] % 3)
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"), variable_value_labels={"site": sites})
    wanted = "model m { fixed level + treatment + site; random level by case }\n"
    wanted += "estimate g = bc_smd(m)"
    spelt = run(spec(results=wanted), s=frame.assign(site=frame["site"].map(sites)))
    assert read(tmp_path / "a.sav", results=wanted)["s.g"].estimate == spelt["s.g"].estimate


def test_a_column_without_a_role_is_read_when_it_is_needed(tmp_path):
    frame = pandas.DataFrame(as_columns(ROWS)).assign(age=lambda own: own["session"] % 3)
    pyreadstat.write_dta(frame.rename(columns={"case": "who"}), str(tmp_path / "a.dta"))
    wanted = "model m { fixed level + treatment + age; random level by case }\n"
    wanted += "estimate g = bc_smd(m)"
    found = read(tmp_path / "a.dta", roles=WHO, results=wanted)
    assert found["s.g"].estimate == run(spec(results=wanted), s=frame)["s.g"].estimate


def test_numbers_that_stata_encoded_are_read_by_their_labels(tmp_path):
    codes = {text: code for code, text in enumerate(sorted(map(str, range(1, 14))), 1)}
    rows = [[case, codes[str(t)], phase, y] for case, t, phase, y in ROWS]
    path = coded(tmp_path / "a.dta", rows, {"session": {code: t for t, code in codes.items()}})
    assert_same(read(path, roles=WHO))


def test_a_file_that_crashes_the_library_is_called_damaged(tmp_path):
    path = coded(tmp_path / "a.sav")
    content = bytearray(path.read_bytes())
    content[212] = 35  # The width of the second variable.
    path.write_bytes(content)
    assert "damaged" in refused(path, roles=WHO)[0].message


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    path = coded(tmp_path / "a.sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    (error,) = refused(path)
    assert ".[formats]" in error.help


SAVING = """
d <- read.csv("a.csv"); other <- data.frame(x = 1:3); fit <- lm(score ~ session, d)
f <- function() 1
saveRDS(d, "plain.rds"); saveRDS(d, "xz.rds", compress = "xz", version = 2)
saveRDS(d, "text.rds", ascii = TRUE, compress = FALSE)
save(d, other, fit, f, file = "workspace.RData", compress = "bzip2")
saveRDS(transform(d, case = factor(case), session = factor(session, 13:1)), "factors.rds")
saveRDS(transform(d, session = as.Date("2024-01-01") + session), "dates.rds")
late <- as.POSIXct("2024-01-01 19:00", tz = "America/New_York") - 3600 * d$session %% 2
saveRDS(transform(d, session = late + 86400 * session), "times.rds")
e <- d; e$phase <- structure(+(d$phase == "B"), labels = c(A = 0, B = 1), class = "haven_labelled")
e$score[1] <- -9; attr(e$score, "na_values") <- -9; e$id <- seq_len(nrow(e))
e$more <- as.list(e$id)
class(e) <- c("tbl_df", "tbl", "data.frame"); saveRDS(e, "haven.rds")
z <- d; z$case[z$case == "Cy"] <- iconv("Zo\\u00eb", "UTF-8", "latin1")
z$remark <- c(NA, "", strrep("x", 300), "\\t", "a"); saveRDS(z, "strings.rds")
saveRDS(split(d[-1], d$case), "cases.rds"); saveRDS(fit$coefficients, "vector.rds")
"""


@pytest.fixture(scope="module")
def saved_by_r(tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    folder = tmp_path_factory.mktemp("r")
    save_csv(folder / "a.csv", [HEADER, *WITH_GAP])
    (folder / "save.R").write_text(SAVING)
    subprocess.run(["Rscript", "save.R"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", ["plain", "xz", "text", "factors", "dates", "times", "haven"])
def test_what_r_saves(saved_by_r, name):
    assert_same(read(saved_by_r / f"{name}.rds"), WITH_GAP)


def test_the_data_frames_of_an_r_file_are_its_sheets(saved_by_r):
    assert_same(read(saved_by_r / "workspace.RData"), WITH_GAP)
    assert_same(read(saved_by_r / "cases.rds", roles=ROLES.replace("= case", "= sheet")), WITH_GAP)
    assert "no table" in refused(saved_by_r / "vector.rds")[0].message


def test_strings_of_any_length_and_encoding(saved_by_r):
    rows = [[case.replace("Cy", "Zoë"), *rest] for case, *rest in WITH_GAP]
    assert_same(read(saved_by_r / "strings.rds"), rows)
