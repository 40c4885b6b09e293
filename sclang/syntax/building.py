"""Lark's parse tree to ours. Each method is named after a rule of the grammar."""

from functools import reduce
from typing import Any

from lark import Token, Transformer_NonRecursive, v_args
from lark.tree import Meta

from sclang.diagnostics import Span
from sclang.syntax import tree


def span_of(file: str, found: Meta | Token) -> Span:
    same_line = found.end_line == found.line
    return Span(file, found.line, found.column, found.end_column if same_line else None)


@v_args(meta=True)
class TreeBuilder(Transformer_NonRecursive[Token, tuple[tree.Statement, ...]]):
    def __init__(self, file: str) -> None:
        super().__init__(visit_tokens=False)
        self._file = file

    def _name(self, token: Token) -> tree.Name:
        span = span_of(self._file, token)
        return tree.Name(span, token.strip("`"), token.type == "QUOTED_NAME")

    def _text(self, token: Token) -> tree.Text:
        return tree.Text(span_of(self._file, token), token[1:-1])

    def _operation(self, meta: Meta, operator: str, *operands: tree.Expression) -> tree.Operation:
        return tree.Operation(span_of(self._file, meta), " ".join(operator.split()), operands)

    def start(self, _: Meta, parts: list[Any]) -> tuple[Any, ...]:
        return tuple(parts)

    given = over = parameters = start

    def when(self, _: Meta, parts: list[Any]) -> Any:
        return parts[-1]

    where = when

    def use(self, _: Meta, parts: list[Any]) -> tree.Use:
        return tree.Use(self._text(parts[0]))

    def let(self, _: Meta, parts: list[Any]) -> tree.Let:
        return tree.Let(self._name(parts[0]), parts[1])

    def block(self, _: Meta, parts: list[Any]) -> tree.Block:
        return tree.Block(self._name(parts[0]), self._name(parts[1]), tuple(parts[2:]))

    def setting(self, _: Meta, parts: list[Any]) -> tree.Setting:
        return tree.Setting(self._name(parts[0]), parts[1])

    def cases(self, _: Meta, parts: list[Any]) -> tree.Setting:
        return tree.Setting(self._name(parts[0]), parts[1], tuple(parts[2:]))

    def table(self, _: Meta, parts: list[Any]) -> tree.Table:
        return tree.Table(self._name(parts[0]), tuple(parts[1:]))

    def entry(self, _: Meta, parts: list[Any]) -> tree.Entry:
        return tree.Entry(parts[0], parts[-1])

    axis = entry

    def role(self, _: Meta, parts: list[Any]) -> tree.Entry:
        return tree.Entry(self._name(parts[0]), parts[1])

    def data(self, _: Meta, parts: list[Any]) -> tree.Data:
        keyword, file, *bindings = parts
        return tree.Data(
            self._name(keyword),
            file and self._text(file),
            roles=tuple(b for b in bindings if isinstance(b, tree.Entry)),
            filters=tuple(b for b in bindings if not isinstance(b, tree.Entry)),
        )

    def model(self, _: Meta, parts: list[Any]) -> tree.Model:
        return tree.Model(self._name(parts[0]), tuple(parts[1:]))

    def clause(self, _: Meta, parts: list[Any]) -> tree.Clause:
        return tree.Clause(self._name(parts[0]), parts[1], parts[2])

    def assume(self, _: Meta, parts: list[Any]) -> tree.Assume:
        return tree.Assume(self._name(parts[0]), tuple(parts[1:]))

    def result(self, _: Meta, parts: list[Any]) -> tree.Result:
        keyword, name, value, given, over = parts
        return tree.Result(self._name(keyword), self._name(name), value, given or (), over or ())

    def declaration(self, _: Meta, parts: list[Any]) -> tree.Declaration:
        keyword, name, parameters, *members = parts
        return tree.Declaration(
            self._name(keyword), self._name(name), parameters or (), tuple(members)
        )

    def parameter(self, _: Meta, parts: list[Any]) -> tree.Parameter:
        return tree.Parameter(self._name(parts[0]), parts[1], parts[2])

    def property(self, _: Meta, parts: list[Any]) -> tree.Property:
        name, *values, when, given = parts
        return tree.Property(self._name(name), tuple(values), when, given or ())

    def binary(self, meta: Meta, parts: list[Any]) -> tree.Operation:
        return self._operation(meta, parts[1], parts[0], parts[2])

    def unary(self, meta: Meta, parts: list[Any]) -> tree.Operation:
        return self._operation(meta, parts[0], parts[1])

    def steps(self, meta: Meta, parts: list[Any]) -> tree.Operation:
        return self._operation(meta, "..", *parts)

    def chain(self, meta: Meta, parts: list[Any]) -> tree.Operation:
        links = [self.binary(meta, parts[at : at + 3]) for at in range(0, len(parts) - 1, 2)]
        return reduce(lambda left, right: self._operation(meta, "and", left, right), links)

    def name(self, _: Meta, parts: list[Any]) -> tree.Name:
        return self._name(parts[0])

    def number(self, meta: Meta, parts: list[Any]) -> tree.Number:
        return tree.Number(span_of(self._file, meta), float(parts[0]), parts[1] and str(parts[1]))

    def text(self, _: Meta, parts: list[Any]) -> tree.Text:
        return self._text(parts[0])

    def unknown(self, meta: Meta, _: list[Any]) -> tree.Unknown:
        return tree.Unknown(span_of(self._file, meta))

    def member(self, meta: Meta, parts: list[Any]) -> tree.Member:
        return tree.Member(span_of(self._file, meta), *map(self._name, parts))

    def items(self, meta: Meta, parts: list[Any]) -> tree.Items:
        return tree.Items(span_of(self._file, meta), tuple(parts))

    def call(self, meta: Meta, parts: list[Any]) -> tree.Call:
        module, token, *arguments = parts
        name = self._name(token)
        if module:
            name = name._replace(text=f"{module}.{name.text}")
        return tree.Call(span_of(self._file, meta), name, tuple(arguments))

    def argument(self, _: Meta, parts: list[Any]) -> tree.Argument:
        return tree.Argument(parts[0] and self._name(parts[0]), parts[1])
