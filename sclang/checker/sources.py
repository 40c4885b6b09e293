"""Reads a spec and the files that it uses."""

import os
from pathlib import Path
from typing import NamedTuple

from sclang.checker.folders import Folder
from sclang.checker.scope import LONGEST_CHAIN, Checking, Scope
from sclang.diagnostics import Span, SpecError, names, syntax
from sclang.files import read_text
from sclang.syntax import tree
from sclang.syntax.parser import MOST_CHARACTERS, parse

_DOCUMENTS = (".doc", ".docx", ".odt", ".pages", ".rtf")
_DATA = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".sav", ".dta", ".rds", ".rdata", ".rda")


class SpecFile(NamedTuple):
    """`folder` leads from the main spec's folder to this file's."""

    scope: Scope
    statements: tuple[tree.Statement, ...]
    folder: Path


def read_spec(path: Path, span: Span) -> str:
    if path.suffix.lower() in _DOCUMENTS:
        raise SpecError(syntax.document_for_spec(span, str(path)))
    if path.suffix.lower() in _DATA:
        raise SpecError(syntax.data_for_spec(span, str(path)))
    try:
        text = read_text(path, 4 * MOST_CHARACTERS)
    except OSError as problem:
        reason = problem.strerror or str(problem)
        raise SpecError(syntax.unreadable_spec(span, str(path), reason)) from None
    if text.startswith("{\\rtf"):
        raise SpecError(syntax.document_for_spec(span, str(path)))
    return text


class SpecFiles:
    """`files` ends with the main spec. `texts` lets diagnostics quote their lines."""

    def __init__(self, checking: Checking, root: Folder | None) -> None:
        self.files: list[SpecFile] = []
        self.texts: dict[str, str] = {}
        self._checking = checking
        self._root = root
        self._scopes: dict[Path, Scope] = {}

    def add(self, text: str, name: str, folder: Path, users: tuple[Path, ...]) -> Scope:
        """`users` are the files that lead here by `use`, this one last."""
        self.texts[name] = text
        scope = Scope(self._checking, name)
        with scope.log.catching():
            statements = parse(text, name)
            scope.define(statements)
            for use in (found for found in statements if isinstance(found, tree.Use)):
                with scope.log.catching():
                    scope.outer.append(self._used(use.path, folder, users))
            self.files.append(SpecFile(scope, statements, folder))
        return scope

    def _used(self, written: tree.Text, folder: Path, users: tuple[Path, ...]) -> Scope:
        if self._root is None:
            reason = "text that is compiled without a folder reads no files"
            raise SpecError(syntax.unreadable_spec(written.span, written.value, reason))
        relative = folder / portable_path(written.value)
        path = self._root.locate(relative, written.span)
        text = read_spec(path, written.span)
        identity = path.resolve()
        if identity in users:
            chain = [user.name for user in users[users.index(identity) :]]
            raise SpecError(names.cycle(written.span, chain))
        if len(users) > LONGEST_CHAIN:
            limit, remedy = f"{LONGEST_CHAIN} files", "list the files in one spec"
            raise SpecError(syntax.past_limit(written.span, "this chain of `use`", limit, remedy))
        if identity not in self._scopes:
            name = os.path.normpath(path)
            self._scopes[identity] = self.add(text, name, relative.parent, (*users, identity))
        return self._scopes[identity]


def portable_path(written: str) -> Path:
    """A spec that was typed on Windows names the same file elsewhere."""
    return Path(written.replace("\\", "/"))
