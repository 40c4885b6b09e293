"""Wide layouts, typed data and start times give what the long table gives."""

from datetime import date

import pytest

import sclang
from sclang import ir
from tests.reading import (
    DIFFERENCE,
    HEADER,
    PHASES,
    ROLES,
    STARTS,
    as_columns,
    assert_same,
    read,
    refused,
    save_csv,
    save_xlsx,
    simulated_rows,
    spec,
)
from tests.running import notes, refusal, run

ROWS = simulated_rows()
TIMES = range(1, 14)
SCORES = {(case, t): y for case, t, _, y in ROWS}
PHASE = {(case, t): phase for case, t, phase, _ in ROWS}
BY_CASE = "; ".join(f'start(treatment, "{case}") = {start}' for case, start in STARTS.items())
UNPHASED = "case = case; time = session; outcome = score"
SIDE_BY_SIDE = [["session", *STARTS], *([t, *(SCORES.get((c, t)) for c in STARTS)] for t in TIMES)]
WIDE = "case = heading; time = session; outcome = [Ann, Bob, Cy]"
TRENDS = "estimate g = bc_smd(MB3)"  # Its default times depend on where each series ends.


@pytest.mark.parametrize("columns", ["[Ann, Bob, Cy]", "Ann..Cy"])
def test_a_column_for_each_case(tmp_path, columns):
    roles = f"case = heading; time = session; outcome = {columns}"
    path = save_csv(tmp_path / "a.csv", SIDE_BY_SIDE)
    results = read(path, roles=roles, phases=BY_CASE, results=TRENDS)
    assert_same(results, results=TRENDS)
    (account,) = results.accounts
    assert (account.read, account.padding, account.missing, account.used) == (39, 4, 0, 35)


def test_each_case_with_its_own_phase_column():
    table = {"session": list(TIMES)}
    for case in STARTS:
        table[case] = [SCORES.get((case, t)) for t in TIMES]
        table[f"{case}_phase"] = [PHASE.get((case, t)) for t in TIMES]
    roles = f"phase = [Ann_phase, Bob_phase, Cy_phase]; {WIDE}"
    assert_same(run(spec(roles=roles), s=table))


@pytest.mark.parametrize("heading", [int, "Session {}".format])
def test_a_column_for_each_session(tmp_path, heading):
    rows = [["case", "began", *map(heading, TIMES)]]
    rows += [
        [case, start, *(SCORES.get((case, t)) for t in TIMES)] for case, start in STARTS.items()
    ]
    roles = f"case = case; time = heading; outcome = `{heading(1)}`..`{heading(13)}`"
    path = save_xlsx(tmp_path / "a.xlsx", {"Data": rows})
    assert_same(read(path, roles=roles, phases="start(treatment) = began"))


def test_a_column_for_each_outcome():
    table = as_columns([[*row, 100 - row[3]] for row in ROWS], [*HEADER, "errors"])
    roles = ROLES.replace("= score", "= [score, errors]; measure = heading")
    wanted = (
        'improvement by heading { "score" = increase; "errors" = decrease }\nestimate n = nap()'
    )
    found = run(spec(roles=roles, results=wanted), s=table)["s.n"]
    score, errors = ([r.estimate for r in found.select(measure=m)] for m in ("score", "errors"))
    assert score == errors and min(score) > 0.9


def test_a_column_for_each_rater_in_a_reliability_study():
    text = """study r {
      design generalizability(object = session, facets = [rater])
      data { %s }
      estimate v = variance_components()
    }"""
    wide = as_columns(SIDE_BY_SIDE[1:], SIDE_BY_SIDE[0])
    stacked = run(text % "rater = heading; outcome = Ann..Cy", r=wide)
    long = run(text % "rater = case; outcome = score", r=as_columns(ROWS))
    assert [r.estimate for r in stacked.rows] == pytest.approx([r.estimate for r in long.rows])
    assert (stacked.accounts[0].missing, stacked.accounts[0].used) == (4, len(ROWS))


def test_a_fault_in_a_stacked_column_is_placed_in_the_file(tmp_path):
    rows = [*SIDE_BY_SIDE[:3], [3, 30, "ill", 31], *SIDE_BY_SIDE[4:]]
    (error,) = refused(save_csv(tmp_path / "a.csv", rows), roles=WIDE, phases=BY_CASE)
    assert error.data[1:] == ((4,), "Bob")


def test_wide_sheets_stack_too(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", {"One": SIDE_BY_SIDE, "Two": SIDE_BY_SIDE})
    roles = f'{WIDE}; study = sheet; where sheet == "Two"'
    assert_same(read(path, roles=roles, phases=BY_CASE))


def test_a_range_that_differs_between_sheets_loses_no_column(tmp_path):
    wider = [[*row[:2], "Bea" if row[0] == "session" else 1, *row[2:]] for row in SIDE_BY_SIDE]
    path = save_xlsx(tmp_path / "a.xlsx", {"One": SIDE_BY_SIDE, "Two": wider})
    roles = "study = sheet; case = heading; time = session; outcome = Ann..Cy"
    results = read(path, roles=roles, phases=BY_CASE)
    assert "Bea" in notes(results["s.g"].row(study="Two"))


def test_typed_series():
    runs = [[y for own, *_, y in ROWS if own == case] for case in STARTS]
    text = spec(roles=f'case = ["Ann", "Bob", "Cy"]; outcome = {runs}', phases=BY_CASE)
    assert_same(sclang.compile(text).run())


@pytest.mark.parametrize(
    ("roles", "phases"),
    [
        ('phase = ["A", "B"]; outcome = [[2, NA, 4], [7, 9]]', PHASES),
        ('time = 1..5; phase = ["A", "A", "A", "B", "B"]; outcome = [NA, 2, 4, 7, 9]', PHASES),
        ('case = "Ann"; outcome = [2%, 4%, NA, 7%, 9%]', "start(treatment) = 4"),
        ("time = [1, 3, 8, 9]; outcome = [-1, 7, 14 / 2, 9]", "start(treatment) = 8"),
    ],
)
def test_ways_to_type_one_series(roles, phases):
    assert run(spec(None, roles, phases, DIFFERENCE))["s.d"].estimate == 5


def test_typed_data_serve_a_synthesis_and_are_checked():
    typed = 'study = ["a", "b", "c"]; estimate = [0.2, 0.4, 0.6]; se = 0.1'
    text = f"synthesis m {{ data {{ {typed} }}; estimate p = pool() }}"
    assert run(text)["m.p"].estimate == pytest.approx(0.4)
    assert [d.code for d in sclang.compile(text.replace("0.1", "-1")).check()] == [
        "impossible-value"
    ]


@pytest.mark.parametrize(
    ("times", "phases"),
    [
        (int, BY_CASE),
        (lambda t: t - 0.02 - 0.01 * (t % 3), BY_CASE),
        (
            int,
            'start(treatment) = 4; start(treatment, case = "bob") = 6; start(treatment, "Cy") = 8',
        ),
        (
            lambda t: date(2024, 3, t),
            "; ".join(f'start(treatment, "{c}") = "2024-03-0{t}"' for c, t in STARTS.items()),
        ),
    ],
)
def test_start_times_give_the_phases(times, phases):
    table = as_columns([[case, times(t), "wrong", y] for case, t, _, y in ROWS[::-1]])
    assert_same(run(spec(roles=UNPHASED, phases=phases), s=table))


def test_phases_that_return_and_a_phase_to_ignore():
    phases = "start(treatment) = [3, 8]; start(baseline) = 6; start(ignore) = 11"
    results = run(spec(None, UNPHASED, phases, DIFFERENCE, "reversal"), s=as_columns(ROWS))
    rows = [[case, t, "AABBBAABBB"[t - 1], y] for case, t, _, y in ROWS if t < 11]
    assert_same(results, rows, results=DIFFERENCE, design="reversal")
    assert results.accounts[0].ignored == 5


def test_a_start_can_be_swept():
    wanted = "let k = 3; sensitivity d = mean_difference() over k in [2, 4]"
    found = run(spec(None, "outcome = [0, 3, 3, 9]", "start(treatment) = k", wanted))["s.d"]
    assert [found.row(k=k).estimate for k in (2, 4)] == [5, 7]


@pytest.mark.parametrize(
    ("roles", "phases", "code"),
    [
        (UNPHASED, 'start(treatment, "Ann") = 4', "bad-start"),
        (UNPHASED, f'{BY_CASE}; start(treatment, "Ann") = 5', "bad-start"),
        (UNPHASED, f'{BY_CASE}; start(ignore, "Anne") = 9', "absent-label"),
        (UNPHASED, "start(treatment) = 99", "bad-start"),
        (UNPHASED, "start(treatment) = 4; start(ignore) = 4", "bad-start"),
        (UNPHASED, 'start(treatment) = "2024-01-02"', "bad-start"),
        (UNPHASED, 'start(treatment) = "3/4/24"', "bad-start"),
        (UNPHASED, "start(treatment) = score", "bad-start"),
        (UNPHASED, 'start(treatment) = 4; baseline = "A"', "wrong-type"),
        (UNPHASED, "start(maintenance) = 4", "unknown-name"),
        (UNPHASED, "start(baseline) = 4", "missing-entry"),
        (UNPHASED, 'start(treatment, series = "x") = 4', "missing-role"),
        (ROLES, BY_CASE, "misplaced"),
        (ROLES.replace("= score", "= [score, session]"), PHASES, "bad-layout"),
        ("case = heading; time = session; outcome = [score, Score]", BY_CASE, "repeated"),
        ("case = heading; time = [session]; outcome = [score, phase]", BY_CASE, "bad-layout"),
        ("time = 1..3; outcome = [1, 2]", "start(treatment) = 2", "bad-layout"),
        ("time = session; outcome = [1, 2]", "start(treatment) = 2", "bad-layout"),
        ("outcome = [1..9000, 1..9000]", "start(treatment) = 2", "past-limit"),
    ],
)
def test_mistakes(roles, phases, code):
    errors = refusal(spec(roles=roles, phases=phases), s=as_columns(ROWS))
    assert {found.code for found in errors} == {code}


def test_a_layout_survives_json():
    for roles in (WIDE + '; sheet = "One"', 'case = ["Ann"]; outcome = [[1, NA, 3]]'):
        program = sclang.compile(spec(roles=roles, phases=BY_CASE)).ir
        assert ir.Program.model_validate_json(program.model_dump_json()) == program
