"""JMeter's aggregate and summary reports, saved as CSV, and its dashboard's statistics.json."""

import re
from collections.abc import Iterator
from dataclasses import replace

from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.text import word_set
from results.formats.tools import Format
from results.formats.tools._csv_records import Record, cell_number
from results.formats.tools._json_documents import documents, mapping, number_at
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import latency, percentile
from results.formats.tools._requests import (
    AVG,
    ERROR_RATE,
    MAX,
    MEDIAN,
    MIN,
    RECEIVED,
    REQUESTS,
    RESPONSE_SIZE,
    RPS,
    SENT,
    STDDEV,
    Part,
    add_parts,
    log_records,
)

# Each column's English names, and the key that some versions print in their place.
NAMES = {
    REQUESTS: "# samples|#samples|samples|count",
    AVG: "average",
    MEDIAN: "median",
    MIN: "min",
    MAX: "max",
    STDDEV: "std. dev.|std.dev.|stddev",
    ERROR_RATE: "error %|error%",
    RPS: "throughput|rate",
    RECEIVED: "received kb/sec|kb/sec|bandwidth",
    SENT: "sent kb/sec|sent_bytes_per_sec",
    RESPONSE_SIZE: "avg. bytes|average_bytes",
}
COLUMNS = {name: metric for metric, names in NAMES.items() for name in names.split("|")}
# In other languages only their order tells the columns, after any percentiles are taken out.
AGGREGATE = [REQUESTS, AVG, MEDIAN, MIN, MAX, ERROR_RATE, RPS, RECEIVED, SENT]
SUMMARY = [REQUESTS, AVG, MIN, MAX, STDDEV, ERROR_RATE, RPS, RECEIVED, SENT, RESPONSE_SIZE]
TOTALS = word_set("TOTAL Total Gesamt RAZEM TOPLAM 合計 총계 总体 總計")
KEYS = {
    "sampleCount": REQUESTS,
    "throughput": RPS,
    "meanResTime": AVG,
    "medianResTime": MEDIAN,
    **{f"pct{index}ResTime": latency(f"p{rank}") for index, rank in enumerate((90, 95, 99), 1)},
    "minResTime": MIN,
    "maxResTime": MAX,
    "errorPct": ERROR_RATE,
    "receivedKBytesPerSec": RECEIVED,
    "sentKBytesPerSec": SENT,
}

HEADER = re.compile(
    r'^[ "]{0,9}(?:(?:sampler_)?Label|Etiqueta|Libellé|Rótulo|Etiket|Etykieta|라벨)[ "]{0,9}([,;\t])[ "]{0,9}'
    r"(?:#|Samples|aggregate_report_count|Anz\. der Proben|표본 수|取樣數)"
    r"(?=.{0,300}(?:%|錯誤率)).{0,300}(?:K[Bo]/|Throughput|report_rate|每秒)",
    re.MULTILINE | re.IGNORECASE,
)
RANK = re.compile(r"(\d{1,3}(?:\.\d{1,6})?) ?%")


def _is_json(source: Source) -> bool:
    return all(f'"{key}"' in source.head for key in ("transaction", "sampleCount", "meanResTime"))


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log("jmeter", source)
    for parts in _statistics(source) if _is_json(source) else _reports(log, source):
        add_parts(log, parts)
    return log.build()


def _statistics(source: Source) -> Iterator[list[Part]]:
    for document in documents(source):
        parts = [
            Part(
                None if label == "Total" else label,
                1,
                {metric: number_at(mapping(figures), key, label) for key, metric in KEYS.items()},
            )
            for label, figures in mapping(document).items()
        ]
        yield sorted(parts, key=lambda part: part.test is None)


def _reports(log: Log, source: Source) -> Iterator[list[Part]]:
    parts: list[Part] = []
    for record in log_records(log, source, HEADER):
        label = record.fields[0]
        parts.append(
            Part(None if label in TOTALS else label or "(no label)", record.line, _values(log, record))
        )
        if label in TOTALS:
            yield parts
            parts = []
    yield parts


def _values(log: Log, record: Record) -> dict[Metric, float | None]:
    columns = _columns(record.header[1:])
    # The numbers are in the user's locale, and JMeter never groups their thousands.
    if any("," in record.cells[name] for name, metric in columns.items() if metric == ERROR_RATE):
        record = replace(record, separator=";")
    values = {}
    for name, metric in columns.items():
        text = record.cells[name]
        if metric is None:
            log.warn(f"`{name}` is no column of JMeter's, and is left out", record.line)
        elif metric != ERROR_RATE:
            values[metric] = None if text == "∞" else record.number(name)  # the rate of one sample of 0 ms
        else:
            share = cell_number(text.removesuffix("%").replace(",", "."), record.line, name)
            values[metric] = share * 100 if share and share <= 1 and "%" not in text else share
    return values


def _columns(names: list[str]) -> dict[str, Metric | None]:
    ranks = {name: latency(percentile(found[1])) for name in names if (found := RANK.search(name))}
    others = [name for name in names if name and name not in ranks]
    columns = {name: COLUMNS.get(name.lower().removeprefix("aggregate_report_")) for name in others}
    order = AGGREGATE if ranks else SUMMARY
    if AVG not in columns.values():
        order = order if len(others) == len(order) else [each for each in order if each != SENT]  # since 3.1
        if len(others) == len(order):
            columns = dict(zip(others, order, strict=True))
    return {name: (columns | ranks)[name] for name in names if name}


FORMAT = Format("jmeter", lambda source: _is_json(source) or bool(HEADER.search(source.head)), _read)
