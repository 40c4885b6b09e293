"""The Markdown, as a CommonMark parser with GitHub's extensions reads it."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import sclang
from sclang.report.markdown import to_markdown
from tests.report.runs import SHOWN, example, hostile

PARSER = MarkdownIt("gfm-like")
PIECES = [*"\\`*_[]()<>|&~$!#-+=.:@ a1\n", "&amp;", "www.a.org", "http://a.org", "<b>", "a@b.org"]


def kinds(markdown):
    tokens = PARSER.parse(markdown)
    return {own.type for token in tokens for own in (token, *(token.children or ()))}


def table_lines(markdown):
    lines = []
    for before, token in pairwise(PARSER.parse(markdown)):
        if token.type == "tr_open":
            lines.append([])
        elif token.type == "inline" and before.type in ("td_open", "th_open"):
            lines[-1].append("".join(own.content for own in token.children))
    return lines


def test_tables_hold_the_figures_of_the_text():
    results = example("meta_analysis")
    printed = {" ".join(line.split()) for line in results.to_text().splitlines()}
    lines = table_lines(to_markdown(results).partition("## Account of rows")[0])
    assert len(lines) > 40 and lines[1][0] == "pooled effect"
    assert {" ".join(filter(None, line)) for line in lines} <= printed


def test_results_side_by_side_keep_their_standard_errors():
    results = example("reversal")
    both = [results[f"disruption.{name}"] for name in ("immediate", "built_up")]
    expected = ["BC SMD", *(f"{own.estimate:.3f} ({own.se:.3f})" for own in both)]
    assert expected in table_lines(to_markdown(results))


def test_labels_stay_text():
    markdown = to_markdown(hostile())
    assert {line[0] for line in table_lines(markdown)} >= SHOWN
    assert not kinds(markdown) & {"html_inline", "html_block", "link_open", "image", "s_open"}
    (spec,) = (token for token in PARSER.parse(markdown) if token.type == "fence")
    assert spec.content == hostile().record.provenance.specs[0].text
    assert "**Not computed:** `broken.d = nap()`" in markdown


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_no_label_or_note_makes_markup(text):
    def written(label):
        row = example("multiple_baseline")["reading.overlap"].rows[0]
        rows = [row._replace(case=label, notes=(label,)), row]
        return to_markdown(sclang.Results(rows, (), {row.result: "nap()"}))

    assert table_lines(written(text))[1][0] == text.replace("\n", " ").strip()
    assert kinds(written(text)) <= kinds(written("a"))
