"""Tables as flat lists of cells with unrounded numbers, in JSON and CSV."""

import csv
import io
import json
from typing import Any

from reports.analysis.table import Table
from reports.render.cells_json import table_json
from reports.render.exports.edition import Edition
from results.formats.output import plain_number, spreadsheet_text

CSV_COLUMNS = (
    *("metric", "unit", "value", "kind", "of", "to", "pair", "stat", "n", "total"),
    *("low", "high", "p", "q", "direction", "verdict", "change", "flags", "note"),
)


def report_json(edition: Edition) -> str:
    blocks = edition.blocks.values()
    report: dict[str, Any] = {
        "tables": {block.id: table_json(block.table) for block in blocks if block.table}
    }
    if errors := {block.id: block.failure for block in blocks if block.table is None}:
        report["errors"] = errors
    return strict_json(report)


def strict_json(value: Any) -> str:
    return json.dumps(value, allow_nan=False) + "\n"


def table_csv(table: Table) -> str:
    cells = table_json(table)["cells"]
    dimensions = list(dict.fromkeys(name for cell in cells for name in cell["dims"]))
    units = {metric.name: metric.unit for metric in table.metrics}
    buffer = io.StringIO()
    plain, quoted = csv.writer(buffer), csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    header = [f"dims.{name}" if name in CSV_COLUMNS else name for name in dimensions]
    plain.writerow(map(_field, [*header, *CSV_COLUMNS]))
    for cell in cells:
        is_absolute = cell["kind"] == "value" or not table.is_relative
        own = cell | {"unit": units.get(cell["metric"]) if is_absolute else None}
        own["flags"] = "; ".join(cell["flags"])
        row = [*map(_field, [*map(cell["dims"].get, dimensions), *map(own.get, CSV_COLUMNS)])]
        # Unquoted, a row that starts like a comment would be uploaded as one.
        (quoted if str(row[0]).startswith(("#", "//")) else plain).writerow(row)
    return buffer.getvalue()


def _field(value: Any) -> Any:
    if not isinstance(value, str):
        return plain_number(value)
    # Some spreadsheets pass over white space before they look for a formula.
    bare = value.lstrip()
    return value if spreadsheet_text(bare) == bare else f"'{value}"
