"""Pieces of English that messages and notes share."""

from collections.abc import Iterable, Sequence
lazy from difflib import get_close_matches

from sclang.diagnostics.diagnostic import Place

LONGEST_LIST = 12


def listing(items: Iterable[object], last: str = "and", most: int = LONGEST_LIST) -> str:
    """`a, b and c`, cut short when long."""
    words = [str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def code_list(names: Iterable[object], last: str = "and", most: int = LONGEST_LIST) -> str:
    return listing((f"`{name}`" for name in names), last, most)


def quoted(label: object) -> str:
    text = str(label)
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def quoted_list(labels: Iterable[object], last: str = "and") -> str:
    return listing(map(quoted, labels), last)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def row_list(rows: Sequence[int]) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {listing(rows, most=8)}"


def where_in_data(place: Place) -> str:
    column = place.column and f"column `{place.column}`"
    return ", ".join(filter(None, [place.file, row_list(place.rows) if place.rows else "", column]))


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor, with the same length."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def near_spelling(word: str, known: Iterable[str], closeness: float = 0.7) -> str | None:
    spellings = {name.casefold(): name for name in known}
    found = get_close_matches(word.casefold(), spellings, n=1, cutoff=closeness)
    return spellings[found[0]] if found else None


def suggestion(word: str, known: Iterable[str], plural: str) -> str:
    """The near spelling if there is one, or else the choices."""
    names = list(known)
    if near := near_spelling(word, names):
        return f"did you mean `{near}`?"
    return f"the {plural} are {code_list(names, most=30)}" if names else f"there are no {plural}"
