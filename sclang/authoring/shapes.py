"""Recognises data that are not one long table: several sheets, or a column for each of a kind."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sclang import ir
from sclang.authoring.guessing import FEWEST_SESSIONS, Survey
from sclang.ir.labels import label_key
from sclang.ir.layouts import HEADING, SHEET, Stack
from sclang.tables.grids import Wanted
from sclang.tables.labels import read_labels
from sclang.tables.opening import R_DATA, WORKBOOKS, Files
from sclang.tables.wide import lengthen

STACKED = "stacked outcome"
_SESSION = re.compile(r"(s|sess|session|day|week|probe)?[ _.]*\d+", re.IGNORECASE)


class Wide(NamedTuple):
    """Columns of outcomes, whose headings play the `role`."""

    role: str
    columns: Sequence[str]


def survey_file(path: Path) -> Survey:
    """Sheets with the same columns are taken for studies, or for cases if no column has those."""
    files = Files()
    survey = Survey(files.table(path, Wanted([])))
    is_book = path.suffix.lower() in WORKBOOKS + R_DATA
    if not is_book or len(survey.roles) < 2 or SHEET in map(label_key, survey.columns):
        return survey
    columns = [ir.Column(name=name) for name in (*survey.roles.values(), SHEET)]
    stacked = files.table(path, Wanted(columns))
    if not stacked.origin.sheets or len(stacked.origin.sheets.names) < 2:
        return survey
    if "study" in survey.roles:
        return Survey(stacked, survey.roles, hidden=[SHEET])
    role = "case" if survey.is_single_case and "case" not in survey.roles else "study"
    return Survey(stacked, {**survey.roles, role: SHEET})


def evident_width(survey: Survey) -> Wide | None:
    """A column for each session, or for each phase. No other reading of these is likely."""
    roles = survey.roles
    sessions = [name for name in survey.columns if _SESSION.fullmatch(name)]
    if (
        len(sessions) >= FEWEST_SESSIONS
        and "phase" not in roles
        and roles.get("time") in (None, *sessions)
    ):
        return Wide("time", sessions)
    taken = {column for role, column in roles.items() if role not in ("phase", "outcome")}
    filled = {name: survey.labels(name).codes >= 0 for name in survey.numeric if name not in taken}
    phases = [name for name, rows in filled.items() if rows.any()]
    take_turns = len(phases) > 1 and np.sum([filled[name] for name in phases], axis=0).max() == 1
    if take_turns and "time" in roles and roles.get("phase") in (None, *phases):
        return Wide("phase", phases)
    return None


def lengthened(survey: Survey, wide: Wide) -> Survey:
    columns = tuple(ir.Column(name=name) for name in wide.columns)
    table = lengthen(survey.table, [Stack(role="outcome", name=STACKED, columns=columns)])
    if wide.role == "phase":
        table = table.take(read_labels(table, ir.Column(name=STACKED)).codes >= 0)
    kept = {role: name for role, name in survey.roles.items() if name not in wide.columns}
    return Survey(table, {**kept, wide.role: HEADING, "outcome": STACKED}, hidden=wide.columns)
