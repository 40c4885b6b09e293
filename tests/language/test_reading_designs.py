"""Formats, layouts and the account of rows, for every kind of design."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from tests.language.designs import DESIGNS, assert_alike, counts
from tests.language.group_studies import METHODS, people, spec
from tests.reading import save_xlsx
from tests.running import notes, refusal, run

each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
TRIAL = DESIGNS["trial"]


def grid(table):
    return [list(table), *table.to_numpy(object).tolist()]


@each_design
def test_every_format_and_typed_values_read_alike(design, tmp_path):
    table, expected = design.table, design.run()
    table.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    save_xlsx(tmp_path / "a.xlsx", {"Notes": [["Simulated"]], "Data": grid(table)})
    pyreadstat.write_sav(table, tmp_path / "a.sav")
    labels = table.select_dtypes(exclude="number")
    rdata.write_rds(tmp_path / "a.rds", table.astype(dict.fromkeys(labels, "category")))
    typed = {role: json.dumps(table[column].tolist()) for role, column in design.roles.items()}
    for found in (*map(design.run, tmp_path.iterdir()), run(design.spec(**typed))):
        assert_alike(found, expected)
        assert counts(found) == {"used": len(table)}


@each_design
def test_a_sheet_for_each_label(design, tmp_path):
    sheets = {arm: grid(own.drop(columns="arm")) for arm, own in design.table.groupby("arm")}
    (role,) = (role for role, column in design.roles.items() if column == "arm")
    assert_alike(
        design.run(save_xlsx(tmp_path / "a.xlsx", sheets), **{role: "sheet"}), design.run()
    )


@each_design
def test_a_column_for_each_label(design):
    table = design.table
    keys = [column for column in ("who", "k") if column in table]
    values = [column for column in ("y", "x", "n") if column in design.roles.values()]
    wide = table.assign(row=1).pivot(index=keys or "row", columns="arm", values=values)
    wide.columns = [arm if value == "y" else f"{value}_{arm}" for value, arm in wide.columns]
    roles = {}
    for role, column in design.roles.items():
        names = [arm if column == "y" else f"{column}_{arm}" for arm in sorted(set(table.arm))]
        stacked = f"[{', '.join(names)}]" if column in values else column
        roles[role] = "heading" if column == "arm" else stacked
    assert_alike(design.run(wide, **roles), design.run())


def test_arms_of_unequal_length_side_by_side():
    wide = {"c": [1, 2, 4, None, None], "t": [3, 5, 4, 8, 9]}
    found = TRIAL.run(wide, group="heading", outcome="[c, t]", pretest=None)
    assert found["s.e"].estimate == pytest.approx(29 / 5 - 7 / 3)
    assert counts(found) == {"padding": 2, "used": 8}


@pytest.mark.parametrize("name", ["series", "trial", "ratings"])
def test_a_faulty_sheet_costs_only_its_own_study(name, tmp_path):
    design = DESIGNS[name]
    sheets = {"one": grid(design.table), "two": grid(design.table.rename(columns={"y": "z"}))}
    found = design.run(save_xlsx(tmp_path / "a.xlsx", sheets), study="sheet")
    assert counts(found) == dict.fromkeys(("unusable", "used"), len(design.table))
    assert found["s.e"].select(study="one")[0].estimate == design.run()["s.e"].select()[0].estimate
    assert found["s.e"].row(study="two").estimate is None


@pytest.mark.parametrize("name", ["trial", "ratings"])
def test_one_measure_may_have_percent_signs(name):
    design = DESIGNS[name]
    wide = design.table.assign(share=design.table.y.astype(str) + "%")
    first, second = design.run(wide, measure="heading", outcome="[y, share]")["s.e"].select()
    assert first.estimate == pytest.approx(second.estimate)


@pytest.mark.parametrize("name", [name for name in DESIGNS if name != "reported groups"])
def test_a_row_with_no_outcome_is_not_used(name):
    design = DESIGNS[name]
    found = design.run(design.table.assign(y=design.table.y.mask(design.table.index == 2)))
    partner = {"incomplete": 1} if name == "pairs" else {}
    assert counts(found) == {"missing": 1, "used": len(design.table) - 1, **partner}
    assert any(row.notes for row in found["s.e"].select())
    assert found.accounts[0].reasons[0].place.rows == (3,)


def test_a_blank_covariate_is_in_the_account():
    table = TRIAL.table.copy()
    table.loc[:2, "x"] = table.loc[2:3, "y"] = np.nan
    found = TRIAL.run(table)
    assert counts(found) == {"missing": 2, "used": 14, "incomplete": 2}
    assert "16 rows read, 14 used (2 incomplete)" in found.to_text()
    assert "2 incomplete: no `x`" in found.account_text()
    (gap,) = json.loads(found.to_json())["accounts"][0]["gaps"]
    assert (gap["lacking"], gap["size"], gap["place"]["rows"]) == ("`x`", 2, [1, 2])


def test_so_is_a_blank_in_a_column_that_only_a_result_names():
    table = people().assign(m=lambda own: own.m.mask(own.index < 5))
    assert counts(run(spec(*METHODS["paths"]), s=table)) == {"used": 240, "incomplete": 5}


def test_a_reported_phase_with_no_deviation_is_incomplete():
    design = DESIGNS["reported phases"]
    found = design.run(design.table.assign(x=[np.nan, 2, 2, 2, 2, 2]))
    assert counts(found) == {"used": 6, "incomplete": 1}


def test_the_rows_of_a_faulty_study_are_unusable():
    design = DESIGNS["reported groups"]
    table = pd.concat([design.table.assign(id="one"), design.table.assign(id="two", x=-1)])
    assert counts(design.run(table, study="id")) == {"unusable": 2, "used": 2}


@each_design
def test_order_and_spelling_do_not_matter(design):
    table = design.table.sample(frac=1, random_state=1).rename(columns={"y": " Y"})
    table["arm"] = table.arm.mask(np.arange(len(table)) % 2 == 0, table.arm.str.upper() + " ")
    assert_alike(design.run(table), design.run())


@each_design
@pytest.mark.parametrize(
    ("column", "cell", "code"),
    [("arm", "NA", "blank-cell"), ("y", "n.r.", "not-numbers"), ("y", np.inf, "not-numbers")],
)
def test_a_bad_cell_is_refused_with_its_row(design, column, cell, code):
    table = pd.concat([design.table, design.table[-1:]], ignore_index=True).astype(object)
    table.loc[len(table) - 1, column] = cell
    places = {(found.code, found.data.rows) for found in refusal(design.spec(), s=table)}
    assert (code, (len(table),)) in places


@pytest.mark.parametrize("name", ["series", "reported phases", "pairs", "intervals"])
def test_a_repeated_row_is_refused(name):
    design = DESIGNS[name]
    (found,) = refusal(design.spec(), s=pd.concat([design.table, design.table[:1]]))
    assert {1, len(design.table) + 1} <= set(found.data.rows)


@pytest.mark.parametrize("name", [name for name in DESIGNS if name != "estimates"])
def test_two_studies_may_share_every_label(name):
    design = DESIGNS[name]
    both = design.run(pd.concat([design.table.assign(id=own) for own in "12"]), study="id")
    alone = [row.estimate for row in design.run()["s.e"].select()]
    assert [row.estimate for row in both["s.e"].select()] == pytest.approx(2 * alone)


@pytest.mark.parametrize("name", [name for name in METHODS if name != "bounds"])
def test_a_constant_outcome_is_refused_by_every_group_method(name):
    (found,) = refusal(spec(*METHODS[name]), s=people().assign(y=0.3))
    assert "`y` has the same value" in found.message


@pytest.mark.parametrize("name", ["g", "correlation", "slope", "robustness", "rosenbaum"])
def test_what_has_no_units_ignores_those_of_the_outcome(name):
    table = people()
    estimates = [
        run(spec(*METHODS[name]), s=table.assign(y=y))["s.e"].estimate
        for y in (table.y, table.y * 1e6, table.y * 1e-6, table.y + 1e6)
    ]
    assert estimates == pytest.approx(4 * estimates[:1])


def test_a_unit_that_is_twice_in_one_period_is_pointed_out():
    found = run(spec(*METHODS["changes"]), s=pd.concat([people(), people()[:1]]))
    assert "rows 1 and 241" in notes(found["s.e"])


def test_a_covariate_with_spaced_thousands_holds_numbers():
    incomes = [f"{50_000 + 1000 * x:_.0f}".replace("_", "\u00a0") for x in TRIAL.table.x]
    found = TRIAL.run(TRIAL.table.assign(x=incomes), pretest=None, covariates="[x]")
    assert found["s.e"].estimate == pytest.approx(TRIAL.run()["s.e"].estimate)
