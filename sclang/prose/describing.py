"""Describes every result of a run."""

from collections.abc import Sequence

from sclang import ir
from sclang.identification.estimands import Identified
from sclang.identification.results import Identifier
from sclang.lowering.plan import Output, Plan
from sclang.prose.description import Description
from sclang.prose.grounds import Grounds
from sclang.prose.meaning import Meaning
from sclang.prose.wording import references
from sclang.rows import Row


def describe(program: ir.Program, plan: Plan, rows: Sequence[Row]) -> dict[str, Description]:
    """By the name of each result of the plan, even if it gave no rows."""
    outputs: dict[str, list[Output]] = {}
    for output in plan.outputs:
        outputs.setdefault(output.result, []).append(output)
    by_result: dict[str, list[Row]] = {name: [] for name in outputs}
    for row in rows:
        by_result[row.result].append(row)
    identifier = Identifier(program)

    def description(points: list[Output]) -> Description:
        reference = ir.Reference(study=points[0].study, name=points[0].name)
        grounds = Grounds(identifier, *program.find(reference), by_result)

        def ask(row: Row) -> Identified:
            return identifier.at(reference, next(own.point for own in points if own.at == row.at))

        methods, rests_on = grounds.methods(), grounds.rests_on()
        return Description(
            title=grounds.title(),
            meaning=Meaning(by_result[points[0].result], grounds.identified, ask).text(),
            rests_on=rests_on,
            methods=methods,
            references=references([methods]),
        )

    return {name: description(points) for name, points in outputs.items()}
