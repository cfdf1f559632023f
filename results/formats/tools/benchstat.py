"""benchstat's `-format csv`. Its intervals, changes and geomeans are computed, and are left out."""

import re

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tables.split.delimited import split_delimited
from results.formats.tools import Format
from results.formats.tools._benchmarks import Result, build_rows
from results.formats.tools._csv_records import cell_number, with_point
from results.formats.tools._last_line import MAY_BE_CUT
from results.formats.tools._skips import Skips
from results.formats.values.units import canonical_unit

_UNITS_ROW = re.compile(
    r'^[ "]{0,9}([,;\t])[ "]{0,9}[\w/-]{1,40}[ "]{0,9}\1[ "]{0,9}CI[ "]{0,9}(?:\1|$)', re.MULTILINE
)
_SETTING = re.compile(r"([a-z]\w{0,40}): (.*)")


def read(source: Source, options: ReadOptions) -> Rows:
    skips, results = Skips(), []
    context: dict[str, str] = {}
    configs: list[str] = []
    columns: dict[int, Metric] = {}
    separator = found[1] if (found := _UNITS_ROW.search(source.text)) else ","
    for record in split_delimited(source.text, separator):
        cells, line = (
            [with_point(cell, record.cells) if separator == ";" else cell for cell in record.cells],
            record.line,
        )
        if not cells:
            continue
        if setting := _SETTING.fullmatch(",".join(filter(None, cells))):
            context = context | {setting[1]: setting[2]}
        elif not cells[0] and "CI" in cells:
            columns = {
                index - 1: _metric(cells[index - 1]) for index, cell in enumerate(cells) if cell == "CI"
            }
        elif not cells[0]:
            configs = cells
        elif cells[0] == "geomean":
            skips.add("the geomeans and changes are computed, and were left out", line)
        elif not columns or len(cells) == 1:
            skips.add("skipped a line that is no row of a table", line)
        else:
            if line == len(source.lines) and len(cells) - 1 in columns and cells.pop():
                skips.add(MAY_BE_CUT, line)
            for index, metric in columns.items():
                if index < len(cells) and (value := cell_number(cells[index], line, metric.name)) is not None:
                    dims = {"config": "".join(configs[index : index + 1]) or None}
                    results.append(
                        Result(cells[0], {metric: value}, line, dims=dims, context=context, is_repeat=False)
                    )
    return build_rows("benchstat", results, skips)


def _metric(name: str) -> Metric:
    if name.endswith("/op"):
        return Metric(name, canonical_unit(name.removesuffix("/op")), "lower")
    return Metric(name, canonical_unit(name), "higher" if name.endswith("/s") else "none")


FORMAT = Format("benchstat", lambda source: bool(_UNITS_ROW.search(source.head)), read)
