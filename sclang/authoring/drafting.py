"""Drafts a spec for a data file. What must not be guessed is asked, or else left as a `?`."""

import os
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from sclang import ir
from sclang.authoring.guessing import SERIES_ROLES, Survey
from sclang.authoring.peeking import peek, spell_label
from sclang.diagnostics.phrases import counted, listing
from sclang.ir.spelling import spell

# Takes a question and its choices, and gives the position of the answer, or None to leave a gap.
Ask = Callable[[str, Sequence[str]], int | None]

GAP = "?"
FEWEST_CASES = 3
ROLE_QUESTIONS = {
    "outcome": "Which column holds the outcome?",
    "time": "Which column holds the session or date?",
    "phase": "Which column holds the condition?",
}
RECORDINGS = {
    "event_count(scale = count)": "times that it happened in a session",
    "event_count(scale = per_minute)": "times per minute",
    "continuous(scale = percent)": "percent of the time, timed throughout",
    "momentary(scale = percent)": "percent of moments (momentary time sampling)",
    "partial_interval(scale = percent)": "percent of intervals with any of it",
    "whole_interval(scale = percent)": "percent of intervals filled by it",
    "trials(scale = percent)": "percent of trials or items",
    "score": "some other score",
}
GROUP_DESIGNS = {"randomized": "at random", "observational": "not at random"}
DIRECTIONS = {"increase": "higher is better", "decrease": "lower is better"}


def draft_spec(data: Path, folder: Path, ask: Ask) -> str:
    """`folder` is where the spec will be kept."""
    survey = Survey(peek(data))
    drafter = _Drafter(survey, Path(os.path.relpath(data, folder)).as_posix(), ask)
    lines = list(drafter.single_case() if survey.is_single_case else drafter.groups())
    name = re.sub(r"\W+", "_", data.stem).strip("_").lower()
    advice = f"Drafted from {data.name}. Confirm each line"
    advice += ", and fill each ?; `sclang check` points to those left." if drafter.gaps else "."
    body = textwrap.indent("\n".join(lines), "  ")
    return "\n".join(
        [*_comment(advice), f"study {name if name.isidentifier() else 'mine'} {{", body, "}\n"]
    )


class _Drafter:
    def __init__(self, survey: Survey, file: str, ask: Ask) -> None:
        self._survey, self._file, self._ask = survey, file, ask
        self.gaps = 0

    def single_case(self) -> Iterator[str]:
        survey = self._survey
        data = list(self._data((*SERIES_ROLES, "time", "phase", "outcome"), "phase"))
        sides = self._sides("phases")
        design = survey.design(sides) if "phase" in survey.roles else "multiple_baseline"
        yield "# A guess from the order of the phases. `sclang explain design` lists the others."
        yield f"design {design}\n"
        yield from data
        yield from self._labelling("phases", sides)
        recording = self._choose("How was the outcome recorded?", RECORDINGS)
        yield from self._setting("recording", recording, RECORDINGS)
        yield from self._setting(
            "improvement", self._choose("Which way is better?", DIRECTIONS), DIRECTIONS
        )
        yield "check standards = design_standards()"
        yield "estimate overlap = nap()"
        if recording not in (None, "score"):
            yield "estimate ratio = log_response_ratio()"
        if "cluster" in survey.roles:
            yield "# `bc_smd` would need a model with `random level by cluster`."
        elif survey.fewest_cases() >= FEWEST_CASES:
            yield "# One figure for the study, like a group experiment's d. MB1 assumes no trends."
            yield "estimate g = bc_smd(MB1)"

    def groups(self) -> Iterator[str]:
        design = self._choose("How were people put into groups?", GROUP_DESIGNS)
        yield from self._setting("design", design, GROUP_DESIGNS)
        yield from self._data(("phase", "outcome", "pretest"), "group")
        yield from self._labelling("groups", self._sides("groups"))
        yield "estimate effect = average_effect()"
        yield "estimate g = standardized_difference()"

    def _data(self, roles: Sequence[str], condition_role: str) -> Iterator[str]:
        survey = self._survey
        yield f'data "{self._file}" {{'
        for role in roles:
            if role in ROLE_QUESTIONS and role not in survey.roles:
                columns = dict.fromkeys(survey.candidates(role), "")
                if chosen := self._choose(ROLE_QUESTIONS[role], columns):
                    survey.roles[role] = chosen
            if role in survey.roles or role in ROLE_QUESTIONS:
                column = _column(survey.roles[role]) if role in survey.roles else GAP
                yield f"  {condition_role if role == 'phase' else role} = {column}"
        if rest := [name for name in survey.columns if name not in survey.roles.values()]:
            yield from (
                f"  {line}"
                for line in _comment(f"Other columns: {listing(map(_column, rest), most=40)}.")
            )
        yield "}\n"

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
            yield from _comment(f"The labels are {listing(found, most=40)}.")
        if not sides:
            yield "# Several go in brackets, as [1, 2]. List any to leave out after `ignore =`."
        entries = dict.fromkeys(ir.LABELLINGS[keyword], GAP)
        for side, own in sides.items():
            listed = ", ".join(map(spell_label, own))
            entries[side] = listed if len(own) == 1 else f"[{listed}]"
        yield f"{keyword} {{ {'; '.join(f'{side} = {own}' for side, own in entries.items())} }}\n"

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


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 96, initial_indent="# ", subsequent_indent="# ")
