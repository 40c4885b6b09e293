"""What a report holds, and in what order, whatever its format."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sclang.diagnostics import Diagnostic
from sclang.diagnostics.phrases import counted, listing, where_in_data
from sclang.report import accounts, layout
from sclang.report.layout import Section, Table, text_table
from sclang.report.paths import Folderless, is_file
lazy from sclang.prose.description import Description
lazy from sclang.report.provenance import Provenance, SpecText
lazy from sclang.results import Results

if TYPE_CHECKING:  # As the type of a field, a lazy import would be resolved at once.
    from sclang.figures.exhibits import Exhibit

# More figures than this would bury the words and tables beside them, so they come after.
MOST_LEADING_FIGURES = 3
LONGEST_CALL = 180
MOST_LEADING_WARNINGS = 5


class Message(NamedTuple):
    severity: str
    text: str
    where: str
    help: str


class Passage(NamedTuple):
    """What some results rest on, and how they were computed.

    If these words stand earlier in the report, `same_as` names the result that has them.
    """

    results: Sequence[str]
    rests_on: Sequence[str]
    methods: str
    same_as: str | None


class Entry(NamedTuple):
    """Results that share a table."""

    title: str
    section: Section
    meanings: Mapping[str, str]
    passages: Sequence[Passage]
    exhibits: Sequence[Exhibit]

    @property
    def figures_lead(self) -> bool:
        return len(self.exhibits) <= MOST_LEADING_FIGURES


class Chapter(NamedTuple):
    """The entries of one `study`, or without one, all the pooled results."""

    study: str | None
    entries: Sequence[Entry]
    graphs: Sequence[Exhibit]

    @property
    def title(self) -> str:
        return "Pooled results" if self.study is None else f"Study {self.study}"

    @property
    def graphs_lead(self) -> bool:
        return len(self.graphs) <= MOST_LEADING_FIGURES


class Contents:
    """Each part is worked out when it is wanted. `sections` and `messages` need no record."""

    def __init__(self, results: Results, details: bool = False) -> None:
        self._results, self._details = results, details
        self.calls = {result: _shortened(call) for result, call in results.calls.items()}
        self._folderless = short = Folderless(results.accounts, results.diagnostics)
        self.rows = [
            row._replace(notes=tuple(map(short.text, row.notes))) if row.notes else row
            for row in results.rows
        ]

    @cached_property
    def sections(self) -> list[Section]:
        return list(layout.sections(self.rows, self._details))

    @cached_property
    def messages(self) -> list[Message]:
        """Errors first."""
        found = map(self._folderless.diagnostic, self._results.diagnostics)
        return sorted(map(_message, found), key=lambda message: message.severity)

    @cached_property
    def leading(self) -> int:
        """How many of the messages go before the results."""
        return MOST_LEADING_WARNINGS + sum(own.severity == "error" for own in self.messages)

    @cached_property
    def alert(self) -> str:
        """What a reader must know before trusting the rest, if anything."""
        severities = [message.severity for message in self.messages]
        counts = [counted(severities.count(kind), kind) for kind in dict.fromkeys(severities)]
        if not counts:
            return ""
        incomplete = " The results are incomplete." * self._results.failed
        return f"The run gave {listing(counts)}.{incomplete}"

    @cached_property
    def failed(self) -> list[str]:
        """The results that were asked for and have no rows."""
        tried = self._provenance.seeds if self._provenance and self._results.failed else ()
        return [result for result in tried if result not in self._results]

    @property
    def title(self) -> str:
        name = self.specs[0].name if self.specs else None
        return f"Results of {name}" if name else "Results"

    @cached_property
    def chapters(self) -> list[Chapter]:
        """Pooled results come first."""
        sections: dict[str | None, list[Section]] = {None: []}
        sections |= {result.partition(".")[0]: [] for result in self.calls}
        for section in self.sections:
            is_pooled = self.calls[section.results[0]].startswith("pool(")
            sections[None if is_pooled else section.results[0].partition(".")[0]].append(section)
        graphs: dict[str | None, list[Exhibit]] = {}
        figures: dict[str, list[Exhibit]] = {}
        for exhibit in self._results.record.exhibits:
            if exhibit.result is not None and exhibit.result in self._results:
                figures.setdefault(exhibit.result, []).append(exhibit)
            else:
                graphs.setdefault(exhibit.study, []).append(exhibit)
                sections.setdefault(exhibit.study, [])
        said: dict[object, str] = {}
        return [
            Chapter(study, [self._entry(one, figures, said) for one in own], graphs.get(study, ()))
            for study, own in sections.items()
            if own or study in graphs
        ]

    @cached_property
    def references(self) -> list[str]:
        cited = {*own.references for own in self._descriptions.values()}
        return sorted(cited, key=str.casefold)

    @cached_property
    def accounts(self) -> list[Table]:
        return accounts.tables(list(map(self._folderless.account, self._results.accounts)))

    @property
    def specs(self) -> Sequence[SpecText]:
        return self._provenance.specs if self._provenance else ()

    @cached_property
    def provenance(self) -> list[Table]:
        return list(_provenance_tables(self._provenance)) if self._provenance else []

    @property
    def _provenance(self) -> Provenance | None:
        return self._results.record.provenance

    @property
    def _descriptions(self) -> Mapping[str, Description]:
        return self._results.record.descriptions

    def _entry(
        self, section: Section, figures: Mapping[str, list[Exhibit]], said: dict[object, str]
    ) -> Entry:
        known, short = self._descriptions, self._folderless.text
        described = {result: known[result] for result in section.results if result in known}
        alike: dict[tuple[tuple[str, ...], str], list[str]] = {}
        for result, own in described.items():
            if own.rests_on or own.methods:
                alike.setdefault((own.rests_on, own.methods), []).append(result)
        passages = [Passage(results, *words, said.get(words)) for words, results in alike.items()]
        for words, results in alike.items():
            said.setdefault(words, results[0])
        titles = dict.fromkeys(own.title for own in described.values())
        return Entry(
            "; ".join(titles) or section.tables[0].caption,
            section,
            {result: short(own.meaning) for result, own in described.items() if own.meaning},
            passages,
            [*figures.get(result, ()) for result in section.results],
        )


def _shortened(call: str) -> str:
    """A pool may list every study. Its options are at the end, and the spec has it all."""
    if len(call) <= LONGEST_CALL:
        return call
    start, end = call[: LONGEST_CALL // 2], call[-LONGEST_CALL // 2 :]
    return f"{start.rpartition(' ')[0] or start} ... {end.partition(' ')[2] or end}"


def _message(found: Diagnostic) -> Message:
    spec = found.file and (found.file if is_file(found.file) else "the spec")
    in_spec = f"{spec}, line {found.line}" if found.line else spec
    where = "; ".join(filter(None, (found.data and where_in_data(found.data), in_spec)))
    return Message(found.severity, found.message, where, found.help)


def _provenance_tables(provenance: Provenance) -> Iterator[Table]:
    versions = {"sclang": provenance.version, **provenance.platform}
    yield text_table("software", {"program": "labels", "version": "labels"}, list(versions.items()))
    studies: dict[tuple[str, str], list[str]] = {}
    for read in provenance.data:
        source = read.file or f"a table, columns {', '.join(read.columns)}"
        studies.setdefault((source, read.sha256), []).append(read.study)
    if hashes := [(listing(own), *data) for data, own in studies.items()]:
        yield text_table(
            "data as they were read",
            {"study": "labels", "data": "labels", "SHA-256": "code"},
            hashes,
        )
    if seeds := [(name, ", ".join(map(str, own))) for name, own in provenance.seeds.items() if own]:
        yield text_table("seeds of random draws", {"result": "labels", "seed": "sentences"}, seeds)
