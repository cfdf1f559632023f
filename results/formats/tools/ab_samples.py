"""The file of ApacheBench's `-g`. Its times of day are whole seconds, too coarse for a rate."""

from results.formats.options import ReadOptions
from results.formats.rows import LINE, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._log_runs import Log
from results.formats.tools._request_logs import CUT, amounts, is_cut, read_cells, sum_up

HEADER = ["starttime", "seconds", "ctime", "dtime", "ttime", "wait"]


def _read(source: Source, options: ReadOptions) -> Rows:
    cells = read_cells(source, HEADER, "\t", 1, ["ttime"])
    failed = CUT if is_cut(source, HEADER, "\t") else None
    return sum_up(Log("ab-samples", source), cells.select(LINE, elapsed=amounts(cells, "ttime")), failed)


FORMAT = Format("ab-samples", lambda source: source.head.startswith("\t".join(HEADER)), _read)
