"""JMeter's log of samples, a .jtl file, as CSV or XML."""

import re
from xml.parsers import expat

import polars as pl

from results.formats.memory_budget import admit_irregular
from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.rows import LINE, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import header_with
from results.formats.tools._log_runs import Log
from results.formats.tools._request_logs import amounts, checked, read_cells, sum_up

# The columns that are read, by their attributes in XML.
COLUMNS = {"t": "elapsed", "ts": "timestamp", "lb": "label", "s": "success", "rm": "responsemessage"}
COLUMNS |= {"by": "bytes", "sby": "sentbytes", "sc": "samplecount"}
UNNAMED = ["timestamp", "elapsed", "label", "code", "responsemessage", "thread", "type", "success"]

HEADER = header_with("time[ _]?Stamp", "elapsed", "label", "response[ _]?Code|thread[ _]?Name|allThreads")
FIRST_ROW = re.compile(r"\d{13},\d{1,9},.{0,2000} \d{1,6}-\d{1,6},(?:text|bin|),(?:true|false),")
INNER = re.compile(r"(.+)-\d{1,4}")
XML = re.compile(r'\s*(?:<\?xml[^>]{0,200}>\s*){0,2}<testResults version="1')


def _detect(source: Source) -> bool:
    return bool(HEADER.search(source.head) or FIRST_ROW.match(source.head) or XML.match(source.head))


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log("jmeter-samples", source)
    if XML.match(source.head):
        admit_irregular(source.text)
        cells, failed = _xml_cells(source), None
    else:
        cells, failed = read_cells(source, HEADER, COLUMNS.values(), UNNAMED)
    requests = _requests(cells)
    del cells  # a large log's memory
    if requests["start"].has_nulls():
        log.warn(
            "the timestamps are neither ms nor dates that start with the year, so there are no rates",
            requests[LINE][0],
        )
    return sum_up(log, requests, failed)


def _requests(cells: pl.DataFrame) -> pl.DataFrame:
    has = {name for name in cells.columns if cells[name].count()}
    if "elapsed" not in has:
        raise NoResultsError("this JMeter log has no sample with an elapsed time")
    if "samplecount" in has and (amounts(cells, "samplecount") > 1).any():
        raise InputError("each line stands for several samples, as with `mode=Statistical`; upload a report")
    columns = {"elapsed": amounts(cells, "elapsed"), "start": _starts(cells)}
    columns |= {
        own: amounts(cells, name)
        for own, name in (("received", "bytes"), ("sent", "sentbytes"))
        if name in has
    }
    if "success" in has:
        is_error = (
            pl.col("success").str.to_lowercase().replace_strict({"true": False, "false": True}, default=None)
        )
        columns["is_error"] = checked(cells, "success", is_error, "true or false")
    test = pl.col("label").fill_null("(no label)")
    message = pl.col("responsemessage") if "responsemessage" in has else pl.lit("")
    is_sum = message.fill_null("").str.starts_with("Number of samples in transaction")
    # The redirects and resources of `Home` follow it as `Home-0`, `Home-1` and so on.
    labels = set(cells.filter(~is_sum).select(test.unique()).to_series())
    outer = {each for each in labels if f"{each}-0" in labels}
    inner = [each for each in labels if (found := INNER.fullmatch(each)) and found[1] in outer]
    return cells.select(LINE, test=test, overlaps=is_sum | test.is_in(inner), **columns)


def _starts(cells: pl.DataFrame) -> pl.Series:
    """Return the times in ms. A spreadsheet rounds them to `1.7E+12`, which gives no rate."""
    stamps = cells["timestamp"]
    starts = stamps.cast(pl.Int64, strict=False)
    for pattern in ("%Y/%m/%d %H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f") if starts.has_nulls() else ():
        starts = starts.fill_null(stamps.str.to_datetime(pattern, strict=False).dt.epoch("ms"))
    is_usable = not starts.has_nulls() and (starts > 1e11).all()  # less would be seconds
    return (starts if is_usable else starts.clear(len(starts))).cast(pl.Float64)


def _xml_cells(source: Source) -> pl.DataFrame:
    """Return the outermost samples. Those within them are redirects, resources or a transaction's steps."""
    parser, depth = expat.ParserCreate(), 0
    samples = []

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth == 2:
            samples.append((parser.CurrentLineNumber, *map(attributes.get, COLUMNS)))

    def closed(tag: str) -> None:
        nonlocal depth
        depth -= 1

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    try:
        parser.Parse(source.text.lstrip().replace("&#x", "&amp;#x"), True)  # responses hold any character
    except expat.ExpatError as error:
        message = f"the XML is broken or cut short: {expat.ErrorString(error.code)}"
        raise InputError(Problem(message, error.lineno)) from None
    return pl.DataFrame(
        samples, {LINE: pl.UInt32, **dict.fromkeys(COLUMNS.values(), pl.String)}, orient="row"
    )


FORMAT = Format("jmeter-samples", _detect, _read, is_regular=True)
