"""Drafts a spec for a data file. What must not be guessed is asked, or else left as a `?`."""

import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from sclang import ir
from sclang.authoring.choices import DIRECTIONS, GROUP_DESIGNS, RECORDINGS, SCALES
from sclang.authoring.guessing import SERIES_ROLES, Survey
from sclang.authoring.peeking import spell_label
from sclang.authoring.shapes import STACKED, Wide, evident_width, lengthened, survey_file
from sclang.diagnostics.phrases import counted, listing, quoted_list
from sclang.ir.layouts import SHEET
from sclang.ir.spelling import spell

# Takes a question and its choices, and gives the position of the answer, or None to leave a gap.
type Ask = Callable[[str, Sequence[str]], int | None]

GAP = "?"
FEWEST_CASES = 3
MOST_LISTED = 40
ROLE_QUESTIONS = {
    "time": "Which column holds the session or date?",
    "phase": "Which column holds the condition?",
    "outcome": "Which column holds the outcome?",
}


def draft_spec(data: Path, folder: Path, ask: Ask) -> str:
    """`folder` is where the spec will be kept."""
    drafter = _Drafter(survey_file(data), Path(os.path.relpath(data, folder)).as_posix(), ask)
    body = textwrap.indent("\n".join(drafter.statements()), "  ")
    name = re.sub(r"\W+", "_", data.stem).strip("_").lower()
    advice = f"Drafted from {data.name}. Confirm each line"
    advice += ", and fill each ?; `sclang check` points to those left." if drafter.gaps else "."
    return "\n".join(
        [*_comment(advice), f"study {name if name.isidentifier() else 'mine'} {{", body, "}\n"]
    )


class _Drafter:
    def __init__(self, survey: Survey, file: str, ask: Ask) -> None:
        self._file, self._ask = file, ask
        self._wide = evident_width(survey)
        self._survey = lengthened(survey, self._wide) if self._wide else survey
        self.gaps = 0

    def statements(self) -> Iterator[str]:
        return self._single_case() if self._survey.is_single_case else self._groups()

    def _single_case(self) -> Iterator[str]:
        has_starts = self._wide is not None and self._wide.role == "time"
        roles = [*SERIES_ROLES, "time", *["phase"] * (not has_starts), "outcome"]
        self._ask_for_columns(roles)
        survey, sides = self._survey, self._sides("phases")
        if "phase" in survey.roles:
            design, basis = survey.design(sides), " from the order of the phases"
        else:
            design, basis = "multiple_baseline", ""
        yield f"# A guess{basis}. `sclang explain design` lists the others."
        yield f"design {design}\n"
        yield from self._data(roles, "phase")
        yield from self._starts() if has_starts else self._labelling("phases", sides)
        if parts := next((role for role in ("measure", "study") if role in survey.roles), None):
            column = _column(survey.roles[parts])
            label = spell_label(survey.labels(survey.roles[parts]).names[0])
            yield f"# The next two hold for every {parts}. If they differ, list each, as in"
            yield f"# improvement by {column} {{ {label} = decrease; ... }}\n"
        meanings = {call: own.meaning for call, own in RECORDINGS.items()}
        recording = self._choose("How was the outcome recorded?", meanings)
        yield from self._recording(recording, meanings)
        yield from self._setting(
            "improvement", self._choose("Which way is better?", DIRECTIONS), DIRECTIONS
        )
        yield "check standards = design_standards()"
        yield "estimate overlap = nap()"
        if recording not in (None, "score"):
            yield "estimate ratio = log_response_ratio()"
        model = "MB1" if design == "multiple_baseline" else "TR1"
        if "cluster" in survey.roles:
            yield "# `bc_smd` would need a model with `random level by cluster`."
        elif survey.fewest_cases() >= FEWEST_CASES:
            yield f"# The study's effect, like a group experiment's d. {model} assumes no trends."
            yield f"estimate g = bc_smd({model})"
        else:
            yield f"# With {FEWEST_CASES} or more cases, add: estimate g = bc_smd({model})"
        if "study" in survey.roles:
            yield "# To average the studies: estimate overall = pool(overlap)"

    def _groups(self) -> Iterator[str]:
        design = self._choose("How were people put into groups?", GROUP_DESIGNS)
        yield from self._setting("design", design, GROUP_DESIGNS)
        roles = ("study", "cluster", "phase", "outcome", "pretest")
        self._ask_for_columns(roles)
        self._survey.guess_cluster()
        yield from self._data(roles, "group")
        yield from self._labelling("groups", self._sides("groups"))
        effects = ["estimate effect = average_effect()", "estimate g = standardized_difference()"]
        if design != "observational":
            yield from effects
            return
        yield "estimate difference = difference_in_means()"
        yield "# An effect needs a claim. If you can defend it (`sclang explain ignorability`):"
        yield from (f"# {effect} given ignorability" for effect in effects)

    def _ask_for_columns(self, roles: Sequence[str]) -> None:
        survey = self._survey
        for role in (role for role in roles if role in ROLE_QUESTIONS and role not in survey.roles):
            columns = survey.candidates(role)
            choices = dict.fromkeys(columns, "")
            if role == "outcome" and self._each_column() == "case":
                choices[STACKED] = "all of these: each is a case"
            chosen = self._choose(ROLE_QUESTIONS[role], choices)
            if chosen == STACKED:
                self._wide = Wide("case", columns)
                self._survey = lengthened(survey, self._wide)
            elif chosen:
                survey.roles[role] = chosen

    def _each_column(self) -> str | None:
        """What the columns may each be, if several could be the outcome and none is chosen."""
        survey = self._survey
        if "outcome" in survey.roles or len(survey.candidates("outcome")) < 2:
            return None
        return "case" if survey.is_single_case and "case" not in survey.roles else "measure"

    def _data(self, roles: Sequence[str], condition_role: str) -> Iterator[str]:
        survey, lines = self._survey, []
        if sheets := survey.table.origin.sheets:
            if SHEET in survey.roles.values():
                lines += _comment(
                    f"The sheets are {quoted_list(sheets.names)}. To read only one, put "
                    f'sheet = "{sheets.names[0]}" in place of the line that ends in `= sheet`.'
                )
            else:
                lines.append("sheet = " + _bracketed(f'"{name}"' for name in sheets.names))
        for role in roles:
            if role == "cluster" and role in survey.roles and not survey.is_single_case:
                lines.append("# Each lies wholly in one group, so its members are not independent.")
            if role in survey.roles or role in ROLE_QUESTIONS:
                lines.append(f"{condition_role if role == 'phase' else role} = {self._bound(role)}")
        if rest := [name for name in survey.columns if name not in survey.roles.values()]:
            lines += _comment(f"Other columns: {listing(map(_column, rest), most=MOST_LISTED)}.")
        if each := self._each_column():
            columns = _bracketed(map(_column, survey.candidates("outcome")))
            lines.append(f"# For one {each} in each column, write in place of `outcome = ?`:")
            lines.append(f"# {each} = heading; outcome = {columns}")
        yield f'data "{self._file}" {{'
        yield from (f"  {line}" for line in lines)
        yield "}\n"

    def _bound(self, role: str) -> str:
        if role == "outcome" and self._wide:
            return _bracketed(map(_column, self._wide.columns))
        return _column(self._survey.roles[role]) if role in self._survey.roles else GAP

    def _sides(self, keyword: str) -> dict[str, list[str]]:
        """Each label's side, or nothing unless all are known."""
        column = self._survey.roles.get("phase")
        sides: dict[str, list[str]] = {side: [] for side in (*ir.LABELLINGS[keyword], "ignore")}
        for label in self._survey.labels(column).names if column else ():
            side = self._choose(f'What are the rows marked "{label}"?', dict.fromkeys(sides, ""))
            if side is None:
                return {}
            sides[side].append(label)
        return {side: labels for side, labels in sides.items() if labels}

    def _labelling(self, keyword: str, sides: dict[str, list[str]]) -> Iterator[str]:
        if column := self._survey.roles.get("phase"):
            labels = self._survey.labels(column)
            counts = np.bincount(labels.codes + 1)[1:].tolist()
            found = (
                f"{spell_label(name)} ({counted(n, 'row')})"
                for name, n in zip(labels.names, counts, strict=True)
            )
            yield from _comment(f"The labels are {listing(found, most=MOST_LISTED)}.")
        if not sides:
            yield '# Put one in place of each ?, with its quotes, or several as ["B", "C"].'
            yield '# To leave one out, add `; ignore = "D"`.'
        entries = dict.fromkeys(ir.LABELLINGS[keyword], GAP)
        for side, own in sides.items():
            entries[side] = _bracketed(map(spell_label, own)) if own[1:] else spell_label(own[0])
        yield f"{keyword} {{ {'; '.join(f'{side} = {own}' for side, own in entries.items())} }}\n"

    def _starts(self) -> Iterator[str]:
        column = self._survey.roles.get("case")
        cases = [f", {spell_label(n)}" for n in self._survey.labels(column).names] if column else []
        self.gaps += 1
        yield "# The number of the first session under treatment."
        yield "phases {"
        yield from (f"  start(treatment{case}) = {GAP}" for case in cases or [""])
        yield "}\n"

    def _recording(self, call: str | None, meanings: dict[str, str]) -> Iterator[str]:
        may_be_proportions = self._survey.may_be_proportions()
        if call is None:
            if may_be_proportions:
                yield "# For shares that run from 0 to 1, write `scale = proportion`."
        else:
            if details := RECORDINGS[call].details:
                yield f"# Add your own figures for `{details}` inside the brackets."
                yield "# A ratio needs them if a phase is all zeros" + (
                    ", and bounds always do." if "active" in details else "."
                )
            if "percent" in call and may_be_proportions:
                call = call.replace("percent", self._choose("What are the scores?", SCALES) or GAP)
        yield from self._setting("recording", call, meanings)

    def _setting(self, keyword: str, chosen: str | None, choices: dict[str, str]) -> Iterator[str]:
        if chosen is None:
            width = max(map(len, choices))
            yield from (f"# {word:{width}}  {meaning}" for word, meaning in choices.items())
        yield f"{keyword} {chosen or GAP}\n"

    def _choose(self, question: str, choices: dict[str, str]) -> str | None:
        shown = [meaning or word for word, meaning in choices.items()]
        answer = self._ask(question, shown) if choices else None
        self.gaps += answer is None
        return None if answer is None else list(choices)[answer]


def _column(name: str) -> str:
    return spell(ir.Column(name=" ".join(name.split())))


def _bracketed(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 96, initial_indent="# ", subsequent_indent="# ")
