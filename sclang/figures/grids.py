"""Power as a shaded table."""

from sclang.figures.exhibits import Grid
from sclang.figures.sheet import BLACK, LEADING, MARGIN, NORMAL, SMALL, WHITE, Pen, Sheet

ROW = 24.0
WIDEST_CELL = 70.0
REACHED = Pen(0.8, WHITE, fill=0.25)


def lay_out(sheet: Sheet, grid: Grid) -> float:
    label_width = min(max(map(sheet.measure, grid.rows)), 100)
    indent = 2 * LEADING * NORMAL + label_width + 10
    width = min((sheet.width - 2 * MARGIN - indent) / len(grid.columns), WIDEST_CELL)
    left = (sheet.width + indent - width * len(grid.columns)) / 2
    middle = left + width * len(grid.columns) / 2
    room = 2 * (sheet.width - MARGIN - middle)
    top = MARGIN + 16 * bool(grid.title)
    sheet.write(middle, MARGIN + 5, sheet.fit(grid.title, room, bold=True), "middle", bold=True)
    height = max(ROW, 72 / len(grid.rows))
    bottom = top + height * len(grid.rows)
    for row, (label, cells) in enumerate(zip(grid.rows, grid.cells, strict=True)):
        y = bottom - height * (row + 0.5)
        sheet.write(left - 5, y, sheet.fit(label, label_width, lines=2), "end")
        for column, power in enumerate(cells):
            x = left + width * column
            reached = power is not None and power >= grid.target
            pale = REACHED._replace(fill=round(0.97 - 0.3 * (power or 0), 2))
            sheet.box(x, y - height / 2, x + width, y + height / 2, REACHED if reached else pale)
            words = "\N{EN DASH}" if power is None else _shown(power, grid.target)
            sheet.write(x + width / 2, y, [words], "middle", grey=WHITE if reached else BLACK)
    labels = [sheet.fit(label, width - 3, lines=3) for label in grid.columns]
    for column, lines in enumerate(labels):
        y = bottom + 3 + LEADING * SMALL * len(lines) / 2
        sheet.write(left + width * (column + 0.5), y, lines, "middle")
    end = bottom + 12 + LEADING * SMALL * max(map(len, labels))
    sheet.write(middle, end, sheet.fit(grid.column_label, room, NORMAL), "middle", NORMAL)
    title = sheet.fit(grid.row_label, bottom - top, NORMAL, 2)
    x = left - indent + LEADING * NORMAL
    sheet.write(x, (top + bottom) / 2, title, "middle", NORMAL, upright=True)
    return sheet.key(end + 6, [(f"Power of {grid.target:.2f} or more", REACHED, None)])


def _shown(power: float, target: float) -> str:
    """A power that falls short is never rounded up to the target."""
    return (
        f"{min(power, target - 0.001):.3f}" if power < target <= round(power, 2) else f"{power:.2f}"
    )
