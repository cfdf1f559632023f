"""The file of ApacheBench's `-g`. Its times of day are whole seconds, too coarse for a rate."""

from results.formats.options import ReadOptions
from results.formats.rows import LINE, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import header_with
from results.formats.tools._log_runs import Log
from results.formats.tools._request_logs import amounts, read_cells, sum_up

COLUMNS = ["starttime", "seconds", "ctime", "dtime", "ttime", "wait"]
HEADER = header_with(*COLUMNS)


def _read(source: Source, options: ReadOptions) -> Rows:
    cells, failed = read_cells(source, HEADER, ["ttime"], COLUMNS)
    return sum_up(Log("ab-samples", source), cells.select(LINE, elapsed=amounts(cells, "ttime")), failed)


FORMAT = Format("ab-samples", lambda source: bool(HEADER.search(source.head)), _read)
