"""Rosenbaum's bound is one-sided, so its side must be the one that the study means."""

import pytest

from tests.running import run

FALLS = [-3, -1, -4, 0.5, -5, -9, -2, -6]


def bound(differences, improvement="", alternative=""):
    text = f"""study s {{
      design matched_pairs
      data {{ difference = d }}
      {improvement}
      estimate p = rosenbaum_bound(test = sign{alternative})
    }}"""
    return run(text, s={"d": differences})


def test_the_side_follows_improvement():
    found = bound(FALLS, "improvement decrease")
    assert found["s.p"].estimate == pytest.approx(9 / 256)
    assert "a lower outcome" in found.to_markdown()
    assert bound([-d for d in FALLS], "improvement increase")["s.p"].estimate == pytest.approx(
        9 / 256
    )


def test_a_stated_side_wins():
    found = bound(FALLS, "improvement decrease", ", alternative = greater")
    assert found["s.p"].estimate == pytest.approx(255 / 256)


def test_an_effect_on_the_other_side_is_pointed_out():
    assert any("`alternative = less`" in note for note in bound(FALLS)["s.p"].notes)
    assert not bound(FALLS, alternative=", alternative = less")["s.p"].notes
