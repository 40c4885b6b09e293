"""What a name means in a study, a file, the files that it uses, and the standard library."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from sclang import ir
from sclang.diagnostics import NOWHERE, Log, Span, SpecError, names, syntax
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.hosted import Hosted
from sclang.vocabulary.types import Type

LONGEST_CHAIN = 30
MOST_EXPANSIONS = 100_000

type Named = tree.Let | tree.Model | tree.Assume | tree.Result
KINDS = {
    tree.Let: "let",
    tree.Model: "model",
    tree.Assume: "assume",
    tree.Result: "result",
}


@dataclass(eq=False)
class Definition:
    statement: Named
    scope: Scope
    used: bool = False
    # A result is checked once; its request stays None if that failed.
    checked: bool = False
    request: ir.Request | None = None


@dataclass(eq=False)
class Checking:
    """What all the scopes of one program share."""

    hosted: Mapping[str, Hosted] = field(default_factory=dict)
    log: Log = field(default_factory=Log)
    studies: dict[str, Scope] = field(default_factory=dict)
    constant_types: dict[str, Type] = field(default_factory=dict)
    wide_searches: int = 0
    _open: list[Definition] = field(default_factory=list)
    _expansions: int = 0

    def is_open(self, definition: Definition) -> bool:
        return definition in self._open

    @contextmanager
    def expanding(self, definition: Definition, span: Span) -> Iterator[None]:
        """Guards the use of one definition by another."""
        if self.is_open(definition):
            chain = self._open[self._open.index(definition) :]
            first = min(range(len(chain)), key=lambda at: chain[at].statement.name.text)
            chain = chain[first:] + chain[:first]
            labels = [link.statement.name.text for link in chain]
            raise SpecError(names.cycle(chain[0].statement.name.span, labels))
        self._expansions += bool(self._open)
        if len(self._open) >= LONGEST_CHAIN or self._expansions > MOST_EXPANSIONS:
            limit = f"{LONGEST_CHAIN} deep and {MOST_EXPANSIONS:,} in all"
            what = "the use of one definition by another"
            start = self._open[0].statement.name.span if self._open else span
            raise SpecError(syntax.past_limit(start, what, limit, "write the values out"))
        self._open.append(definition)
        try:
            yield
        finally:
            self._open.pop()


@dataclass(eq=False)
class Scope:
    """Each kind of definition has its own names, so a model and a result may share one."""

    checking: Checking
    label: str
    outer: list[Scope] = field(default_factory=list)
    definitions: dict[tuple[str, str], Definition] = field(default_factory=dict)
    span: Span = NOWHERE
    # A study's design as written, and once it is checked: names can depend on it.
    design_name: str | None = None
    design: ir.Call | None = None

    @property
    def log(self) -> Log:
        return self.checking.log

    def define(self, statements: tuple[tree.Statement, ...]) -> None:
        for statement in statements:
            if isinstance(statement, tree.Let | tree.Model | tree.Assume | tree.Result):
                key = KINDS[type(statement)], statement.name.text
                first = self.definitions.setdefault(key, Definition(statement, self)).statement
                if first is not statement:
                    span = statement.name.span
                    self.log.add(names.repeated(span, f"the name `{key[1]}`", first.name.span))

    def find(self, kind: str, name: tree.Name) -> Definition | None:
        for scopes in self._nearest_first():
            key = kind, name.text
            found = [scope.definitions[key] for scope in scopes if key in scope.definitions]
            if len(found) > 1:
                files = [definition.scope.label for definition in found]
                raise SpecError(names.ambiguous(name.span, name.text, files))
            if found:
                found[0].used = True
                return found[0]
        if library.declares(kind, name.text):
            statement = library.statement(kind, name.text)
            assert isinstance(statement, tree.Model)
            return Definition(statement, Scope(self.checking, "stdlib"))
        return None

    def visible(self, kind: str) -> list[str]:
        scopes = [*layer for layer in self._nearest_first()]
        own = [name for scope in scopes for found, name in scope.definitions if found == kind]
        return list(dict.fromkeys(own + library.names(kind)))

    def _nearest_first(self) -> Iterator[list[Scope]]:
        layer, seen = [self], {self}
        while layer:
            yield layer
            outer = dict.fromkeys(*scope.outer for scope in layer)
            layer = [scope for scope in outer if scope not in seen]
            seen.update(layer)
