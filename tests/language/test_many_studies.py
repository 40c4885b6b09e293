"""What is shared or skipped in a long spec changes no answer."""

import pytest

import sclang

STUDY = """study {name} {{
  design reversal
  data "d.csv" {{ case = case; time = t; phase = phase; outcome = y; {more} }}
  phases {{ baseline = "A"; treatment = "B" }}
  estimate change = {call}
}}
"""
ROWS = "case,t,phase,y\n" + "".join(
    f"{case},{y},{phase},{y * size}\n"
    for size, case in enumerate(("Ann", "Bob", "Cy"), start=1)
    for phase, y in zip("AABB", (1, 3, 6, 8), strict=True)
)


@pytest.mark.parametrize("foot", ["", "Total,,,108\n"])
def test_studies_that_share_a_file_get_what_each_would_alone(tmp_path, foot):
    (tmp_path / "d.csv").write_text(ROWS + foot)
    specs = [
        STUDY.format(name=case, more=f'where case {test} "{case}"', call="mean_difference()")
        for case, test in (("Ann", "=="), ("Bob", "!="), ("Cy", "=="))
    ]
    together = sclang.compile("".join(specs), tmp_path).run()
    alone = [sclang.compile(spec, tmp_path).run() for spec in specs]
    assert together["Cy.change"].estimate == 15
    assert together.rows == tuple(row for own in alone for row in own.rows)
    assert together.accounts == tuple(account for own in alone for account in own.accounts)


def test_a_misspelling_in_every_study_gets_its_suggestion_each_time():
    call = "mean_difference(); estimate again = chnage"
    with pytest.raises(sclang.SpecError) as caught:
        sclang.compile("".join(STUDY.format(name=f"s{n}", more="", call=call) for n in range(30)))
    assert [own.help for own in caught.value.diagnostics] == ["did you mean `change`?"] * 30
