"""Opens a data file by the ending of its name."""

from pathlib import Path

from sclang.diagnostics import SpecError, data, layouts
from sclang.files import require_file
from sclang.tables.delimited import read_delimited
from sclang.tables.grids import Wanted
from sclang.tables.limits import MOST_BYTES
from sclang.tables.sheets import Book, read_sheets
from sclang.tables.table import Table
lazy from sclang.tables.labelled import read_labelled
lazy from sclang.tables.r_data import open_r_data
lazy from sclang.tables.workbooks import open_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
LABELLED = (".sav", ".zsav", ".dta")
R_DATA = (".rds", ".rdata", ".rda")
NOT_READ = (".numbers", ".xlsb", ".parquet", ".sas7bdat", ".json", ".pdf", ".docx", ".zip", ".gz")


class Files:
    """A workbook is opened once. Studies that want the same columns of a file share a reading."""

    def __init__(self) -> None:
        self._books: dict[Path, Book] = {}
        self._shared: dict[object, Table | None] = {}

    def table(self, path: Path, wanted: Wanted) -> Table:
        try:
            return self._sharing(path, wanted)
        except OSError as problem:
            raise SpecError(data.unreadable(str(path), problem.strerror or str(problem))) from None
        except ModuleNotFoundError as problem:
            package = str(problem.name).partition(".")[0]
            raise SpecError(data.needs_extra(str(path), package)) from None

    def _sharing(self, path: Path, wanted: Wanted) -> Table:
        """A study's labels can only keep a row that would be set aside, such as a total.

        So where none is set aside without them, one reading serves every study after the first.
        """
        ending, unlabelled = path.suffix.lower(), wanted._replace(labels=frozenset())
        key = path, *(tuple(own) if isinstance(own, list) else own for own in unlabelled)
        if key in self._shared:
            table = self._shared[key]
            if table is None:
                table = self._shared[key] = self._table(path, ending, unlabelled)
            if not table.left_out and not table.origin.faults:
                return table
        self._shared.setdefault(key, None)
        return self._table(path, ending, wanted)

    def _table(self, path: Path, ending: str, wanted: Wanted) -> Table:
        if ending in NOT_READ:
            raise OSError(f"sclang does not read {ending} files")
        require_file(path, MOST_BYTES)
        if ending in WORKBOOKS + R_DATA:
            if path not in self._books:
                self._books[path] = _open_book(path, ending)
            return read_sheets(self._books[path], wanted)
        if wanted.sheets:
            raise SpecError(layouts.no_sheet(str(path), wanted.sheets[0], ()))
        if ending in LABELLED:
            return read_labelled(path, wanted)
        return read_delimited(path, wanted)


def _open_book(path: Path, ending: str) -> Book:
    if ending in R_DATA:
        return open_r_data(path)
    return open_workbook(path)
