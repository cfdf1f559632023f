"""JMeter's aggregate and summary reports, saved as CSV, and its dashboard's statistics.json."""

import re
from collections.abc import Iterator
from dataclasses import replace

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.text import word_set
from results.formats.tools import Format
from results.formats.tools._csv_records import Record, cell_number, header_with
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
    added_columns,
    log_records,
    tables,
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

LABEL = "(?:sampler_)?Label|Etiqueta|Libellé|Rótulo|Etiket|Etykieta|라벨"
COUNT = r"#[^,;\t]{1,20}|Samples|aggregate_report_count|Anz\. der Proben|표본 수|取樣數"
HEADER = header_with(
    LABEL,
    COUNT,
    r"[^,;\t]{0,30}%[^,;\t]{0,30}|錯誤率",
    r"[^,;\t]{0,20}K[Bo]/[^,;\t]{1,20}|Throughput|\d\d% Line|aggregate_report_rate|每秒仟位元組",
)
RANK = re.compile(r"(\d{1,3}(?:[.,]\d{1,6})?) ?%")


def _is_json(source: Source) -> bool:
    return all(f'"{key}"' in source.head for key in ("transaction", "sampleCount", "meanResTime"))


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log("jmeter", source)
    rows = (_part(log, record) for record in log_records(log, source, HEADER))
    for parts in _statistics(source) if _is_json(source) else tables(rows):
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


def _part(log: Log, record: Record) -> Part:
    label = next(
        (name for name in record.header if re.fullmatch(LABEL, name, re.IGNORECASE)), record.header[0]
    )
    columns, test = _columns(record.header, label), record.cells[label]
    # The numbers are in the user's locale, and JMeter never groups their thousands.
    if any("," in record.cells[name] for name, metric in columns.items() if metric == ERROR_RATE):
        record = replace(record, separator=";")
    values = {}
    for name, metric in columns.items():
        text = record.cells[name]
        if metric != ERROR_RATE:
            values[metric] = None if text == "∞" else record.number(name)  # the rate of one sample of 0 ms
        else:
            share = cell_number(text.removesuffix("%").replace(",", "."), record.line, name)
            values[metric] = share * 100 if share and share <= 1 and "%" not in text else share
    dims = added_columns(log, record, label, columns)
    return Part(None if test in TOTALS else test or "(no label)", record.line, values, dims=dims)


def _columns(header: list[str], label: str) -> dict[str, Metric]:
    ranks = {name: latency(percentile(found[1])) for name in header if (found := RANK.search(name))}
    columns = {
        name: m for name in header if (m := COLUMNS.get(name.lower().removeprefix("aggregate_report_")))
    }
    if AVG not in columns.values():
        others = [name for name in header[header.index(label) + 1 :] if name and name not in ranks]
        if not others or not re.fullmatch(COUNT, others[0], re.IGNORECASE):
            raise InputError("a translated report's columns are told by their order, and these were moved")
        order = AGGREGATE if ranks else SUMMARY
        order = order if len(others) == len(order) else [each for each in order if each != SENT]  # older
        if len(others) == len(order):
            columns = dict(zip(others, order, strict=True))
    return {name: m for name in header if (m := ranks.get(name) or columns.get(name))}


FORMAT = Format("jmeter", lambda source: _is_json(source) or bool(HEADER.search(source.head)), _read)
