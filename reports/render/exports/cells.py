"""Tables as flat lists of cells with unrounded numbers, in JSON and CSV."""

import csv
import io
import json
from typing import Any

from reports.analysis.data import METRIC
from reports.analysis.margins import MARGIN
from reports.analysis.table import TEXT, Table
from reports.render.exports.exported_report import ExportedReport
from reports.render.table.cells_json import each_cell, table_json_text
from results.formats.output import plain_number, spreadsheet_text

CSV_COLUMNS = (
    *("metric", "unit", "value", "kind", "of", "to", "pair", "stat", "n", "total"),
    *("low", "high", "p", "q", "direction", "verdict", "change", "flags", "note"),
)


def report_json(report: ExportedReport) -> str:
    blocks = report.blocks.values()
    tables = (
        f"{json.dumps(block.id)}:{''.join(table_json_text(block.table))}" for block in blocks if block.table
    )
    errors = {block.id: block.failure for block in blocks if block.table is None}
    ending = f',"errors":{json.dumps(errors)}' if errors else ""
    return f'{{"tables":{{{",".join(tables)}}}{ending}}}\n'


def table_csv(table: Table, view: str = "") -> str:
    """Write a row for each cell. A reader's `view` is said in a last column, as CSV has no other place."""
    has_margins = table.shown_cells.filter(kind="value")[MARGIN].count() > 0
    columns = (*CSV_COLUMNS, *["margin"] * has_margins, *["view"] * bool(view))
    placed = (axis for name, axis in table.axes.items() if name != METRIC)
    dimensions = [axis.name for axis in placed if table.shown_cells[axis.column].count()]
    buffer = io.StringIO()
    plain, quoted = csv.writer(buffer), csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    header = [f"dims.{name}" if name in columns else name for name in dimensions]
    plain.writerow(map(_field, [*header, *columns]))
    for cell in each_cell(table):
        own = cell | {"value": cell.get(TEXT, cell["value"]), "flags": "; ".join(cell["flags"]), "view": view}
        row = [*map(_field, [*map(cell["dims"].get, dimensions), *map(own.get, columns)])]
        # Unquoted, a row that starts like a comment would be uploaded as one.
        (quoted if str(row[0]).startswith(("#", "//")) else plain).writerow(row)
    return buffer.getvalue()


def _field(value: Any) -> Any:
    if not isinstance(value, str):
        return plain_number(value)
    # Some spreadsheets pass over white space before they look for a formula.
    bare = value.lstrip()
    return value if spreadsheet_text(bare) == bare else f"'{value}"
