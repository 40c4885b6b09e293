"""A report names files, and not the folders that they had on the machine that made it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PureWindowsPath

from sclang.accounts import Account
from sclang.diagnostics import Diagnostic


def is_file(spec: str) -> bool:
    """A spec that came from no file has a name such as `<spec>`."""
    return not spec.startswith("<")


class Folderless:
    """Takes the folders off the paths that these accounts and diagnostics know of."""

    def __init__(self, accounts: Iterable[Account], diagnostics: Iterable[Diagnostic]) -> None:
        places = {account.source for account in accounts}
        for found in diagnostics:
            places |= {found.file or "", found.data.file if found.data else ""}
        paths = {place.partition(', sheet "')[0] for place in places}
        # This class of path knows the separators of every system.
        self._names = {path: PureWindowsPath(path).name for path in paths if path}
        longest_first = sorted(self._names, key=len, reverse=True)
        self._paths = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def text(self, text: str) -> str:
        return self._paths.sub(lambda found: self._names[found[0]], text)

    def account(self, account: Account) -> Account:
        inferences = tuple(map(self.text, account.inferences))
        reasons = tuple(part._replace(reason=self.text(part.reason)) for part in account.reasons)
        return account._replace(
            source=self.text(account.source), reasons=reasons, inferences=inferences
        )

    def diagnostic(self, found: Diagnostic) -> Diagnostic:
        return replace(
            found,
            message=self.text(found.message),
            help=self.text(found.help),
            file=found.file and self.text(found.file),
            data=found.data and found.data._replace(file=self.text(found.data.file)),
        )
