"""Every row is accounted for, and `check` lists every fault."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sclang
from tests.reading import (
    DIFFERENCE,
    HEADER,
    PHASES,
    ROLES,
    as_columns,
    save_csv,
    simulated_rows,
    spec,
)
from tests.running import command, run

ROWS = simulated_rows()
EXTRA = {
    "padding": lambda _: [None, None, None, None],
    "filtered": lambda t: ["Dee", t, "C", None],
    "ignored": lambda t: ["Ann", t, "C", None],
    "missing": lambda t: ["Ann", t, "B", None],
    "used": lambda t: ["Ann", t, "B", 50],
}
CHOOSY = {"roles": f'{ROLES}; where case != "Dee"', "phases": f'{PHASES}; ignore = "C"'}


@given(st.lists(st.sampled_from(list(EXTRA))), st.randoms())
def test_each_row_is_counted_once_under_its_first_fate(fates, random):
    fates = ["filtered", *fates]
    rows = [(fate, EXTRA[fate](20 + at)) for at, fate in enumerate(fates)]
    rows += [("used", row) for row in ROWS]
    random.shuffle(rows)
    table = as_columns([row for _, row in rows])
    (account,) = run(spec(**CHOOSY, results=DIFFERENCE), s=table).accounts
    counts = Counter({fate: getattr(account, fate) for fate in [*EXTRA, "unusable"]})
    assert counts == Counter(fate for fate, _ in rows) and counts.total() == account.read
    for part in account.reasons:
        assert [rows[at - 1][0] for at in part.place.rows] == [part.fate] * part.size


@pytest.fixture
def saved(tmp_path):
    extra = [EXTRA[fate](20 + at) for at, fate in enumerate(["filtered", "ignored", "missing"])]
    save_csv(tmp_path / "a.csv", [HEADER, *ROWS, *extra], delimiter=";")
    (tmp_path / "a.sc").write_text(spec("a.csv", **CHOOSY))
    return tmp_path / "a.sc"


def test_the_account_is_in_every_output(saved):
    as_csv = command("run", saved, "--format", "csv")
    for shown in (command("run", saved).out, as_csv.err):
        assert "38 rows read, 35 used" in shown and "semicolons" in shown
        assert '1 filtered: they fail `where case != "Dee"`' in shown
    assert "rows read" not in as_csv.out
    (account,) = json.loads(command("run", saved, "--format", "json").out)["accounts"]
    assert [account[key] for key in ("read", "filtered", "ignored", "missing")] == [38, 1, 1, 1]
    assert [part["place"]["rows"] for part in account["reasons"]] == [[37], [38], [39]]


def test_a_sweep_that_changes_the_rows_has_an_account_for_each_choice():
    wanted = "let last = 9; sensitivity d = mean_difference() over last in [9, 10]"
    text = spec(roles=f"{ROLES}; where session <= last", results=wanted)
    assert [account.used for account in run(text, s=as_columns(ROWS)).accounts] == [27, 30]


def test_a_synthesis_accounts_for_missing_effects():
    text = "synthesis m { data { study = s; estimate = y; se = se }; estimate p = pool() }"
    table = {"s": list("abcde"), "y": [0.1, None, 0.3, 0.2, 0.6], "se": [0.1, 0.1, 0.2, None, 0.1]}
    (account,) = run(text, m=table).accounts
    assert (account.read, account.missing, account.used) == (5, 2, 3)


def test_check_lists_faults_that_lie_behind_others(tmp_path):
    rows = [list(row) for row in ROWS]
    faults = {
        ("not-numbers", (2, 3)): [(0, 3, "ill"), (1, 3, "?")],
        ("repeated-time", (6, 7)): [(5, 1, 5)],
        ("design-mismatch", (10,)): [(8, 2, "A")],
        ("blank-cell", (13,)): [(11, 0, "")],
        ("blank-cell", (15,)): [(13, 2, "")],
        ("unlisted-label", (23,)): [(21, 2, "M")],
        ("outside-scale", (32,)): [(30, 3, 450)],
    }
    for row, column, cell in (edit for edits in faults.values() for edit in edits):
        rows[row][column] = cell
    save_csv(tmp_path / "a.csv", [HEADER, *rows])
    text = spec("a.csv", results=f"recording continuous(scale = percent); {DIFFERENCE}")
    found = sclang.compile(text, tmp_path).check()
    assert sorted((own.code, own.data.rows) for own in found) == sorted(faults)
