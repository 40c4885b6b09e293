"""Opens a data file by the ending of its name."""

from pathlib import Path

from sclang.diagnostics import SpecError, data, layouts
from sclang.files import require_file
from sclang.tables.delimited import read_delimited
from sclang.tables.grids import Wanted
from sclang.tables.limits import MOST_BYTES
from sclang.tables.sheets import Book, read_sheets
from sclang.tables.table import Table

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
LABELLED = (".sav", ".zsav", ".dta")
R_DATA = (".rds", ".rdata", ".rda")
NOT_READ = (".numbers", ".xlsb", ".parquet", ".sas7bdat", ".json", ".pdf", ".docx", ".zip", ".gz")


class Files:
    """A workbook is opened once, however many studies read it."""

    def __init__(self) -> None:
        self._books: dict[Path, Book] = {}

    def table(self, path: Path, wanted: Wanted) -> Table:
        try:
            return self._table(path, path.suffix.lower(), wanted)
        except OSError as problem:
            raise SpecError(data.unreadable(str(path), problem.strerror or str(problem))) from None
        except ModuleNotFoundError as problem:
            package = str(problem.name).partition(".")[0]
            raise SpecError(data.needs_extra(str(path), package)) from None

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
            from sclang.tables.labelled import read_labelled

            return read_labelled(path, wanted)
        return read_delimited(path, wanted)


def _open_book(path: Path, ending: str) -> Book:
    if ending in R_DATA:
        from sclang.tables.r_data import open_r_data

        return open_r_data(path)
    from sclang.tables.workbooks import open_workbook

    return open_workbook(path)
