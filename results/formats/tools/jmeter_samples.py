"""JMeter's log of samples, a .jtl file, as CSV or XML."""

import re
from xml.parsers import expat

import polars as pl

from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.rows import LINE, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._log_runs import Log
from results.formats.tools._request_logs import CUT, amounts, checked, is_cut, read_cells, sum_up

# The columns that are read, by their attributes in XML.
COLUMNS = {"t": "elapsed", "ts": "timestamp", "lb": "label", "s": "success", "rm": "responsemessage"}
COLUMNS |= {"by": "bytes", "sby": "sentbytes", "sc": "samplecount"}
UNNAMED = ["timestamp", "elapsed", "label", "code", "responsemessage", "thread", "type", "success"]

HEADER = re.compile(
    r'^[ "]{0,9}timeStamp[ "]{0,9}([,;\t|])[ "]{0,9}elapsed[ "]{0,9}\1[ "]{0,9}label[ "]{0,9}\1'
    r".{0,200}(?:responseCode|threadName|success).*",
    re.MULTILINE | re.IGNORECASE,
)
FIRST_ROW = re.compile(r"\d{13},\d{1,9},.{0,2000} \d{1,6}-\d{1,6},(?:text|bin|),(?:true|false),")
XML = re.compile(r'\s*(?:<\?xml[^>]{0,200}>\s*){0,2}<testResults version="1')


def _detect(source: Source) -> bool:
    return bool(HEADER.search(source.head) or FIRST_ROW.match(source.head) or XML.match(source.head))


def _read(source: Source, options: ReadOptions) -> Rows:
    failed = None
    if XML.match(source.head):
        cells = _xml_cells(source)
    else:
        header, separator, skip = UNNAMED, ",", 0
        if not FIRST_ROW.match(source.head) and (found := HEADER.search(source.head)):
            header = [name.strip(' "').lower() for name in found[0].split(found[1])]
            separator, skip = found[1], source.head.count("\n", 0, found.start()) + 1
        cells = read_cells(source, header, separator, skip, COLUMNS.values())
        failed = CUT if is_cut(source, header, separator) else None
    return sum_up(Log("jmeter-samples", source), _requests(cells), failed)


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
    if "responsemessage" in has:
        columns["is_sum"] = cells["responsemessage"].str.starts_with("Number of samples in transaction")
    return cells.select(LINE, test=pl.col("label").fill_null("(no label)"), **columns)


def _starts(cells: pl.DataFrame) -> pl.Series:
    """Return the times in ms. A spreadsheet rounds them to `1.7E+12`, which gives no rate."""
    stamps = cells["timestamp"]
    starts = stamps.cast(pl.Int64, strict=False)
    for pattern in ("%Y/%m/%d %H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f") if starts.has_nulls() else ():
        starts = starts.fill_null(stamps.str.to_datetime(pattern, strict=False).dt.epoch("ms"))
    return (starts.clear(len(starts)) if starts.has_nulls() else starts).cast(pl.Float64)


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


FORMAT = Format("jmeter-samples", _detect, _read)
