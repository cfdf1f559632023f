"""k6's `--out json` and `--out csv`, refused because a table would pool the points of every metric."""

import re

from results.formats.options import ReadOptions
from results.formats.problems import NoResultsError
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import own_header

HEADER = own_header("metric_name", "timestamp", "metric_value", "check")
POINT = re.compile(r'^\{(?=.{0,3000}"type": ?"Point").{0,300}"data": ?\{"time":', re.MULTILINE)


def _read(source: Source, options: ReadOptions) -> Rows:
    raise NoResultsError(
        "these are the single points of k6's `--out`, which are not read; "
        "upload the file of `k6 run --summary-export=summary.json`, or the summary that k6 prints"
    )


FORMAT = Format(
    "k6-samples", lambda source: bool(HEADER.search(source.head) or POINT.search(source.head)), _read
)
