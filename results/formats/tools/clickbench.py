"""ClickBench's result files: a system's load, and three tries of each query."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.processes import spread
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._benchmarks import Result, build_rows, warn_of_failures
from results.formats.tools._skips import Skips

COLD, HOT = Metric("cold_time", "s", "lower"), Metric("hot_time", "s", "lower")
OF_THE_RUN = (
    Metric("load_time", "s", "lower"),
    Metric("data_size", "B", "lower"),
    Metric("concurrent_qps", "1/s", "higher"),
    Metric("concurrent_error_ratio", None, "lower"),
)
CONTEXT = ("cluster_size", "version", "tuned", "date")

_RESULT = re.compile(r'"result"\s*:\s*\[\s*\[')


def detect(source: Source) -> bool:
    """Return whether it is a system's file, or one of the hardware benchmark or JSONBench, with no load."""
    if '"machine"' not in source.head or not _RESULT.search(source.head):
        return False
    keys = js.mapping(js.first_document(source)).keys()
    return keys >= {"machine", "result"} and ("load_time" in keys or "tags" in keys)


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    results = [each for document in js.documents(source) for each in _results(js.mapping(document), skips)]
    return build_rows("clickbench", warn_of_failures(results, skips), skips)


def _results(document: dict[str, Any], skips: Skips) -> Iterator[Result]:
    stated, queries = js.texts(document), document.get("result")
    if not isinstance(queries, list):
        raise InputError("`result` should be a list with each query's times")
    run = Result(
        None,
        {},
        dims={key: stated.get(key) for key in ("system", "machine", "dataset_size")},
        context={key: stated.get(key) for key in CONTEXT},
        facts={key: stated.get(key) or None for key in ("hardware", "comment")},
    )
    for number, listed in enumerate(queries):  # ClickBench counts them from 0
        tries = js.numbers(listed or [None], f"the times of query {number}")
        later = [each for each in tries[1:] if each is not None]
        yield replace(
            run,
            test=f"Q{number}",
            values={HOT: min(later, default=None), COLD: tries[0]},
            notes={"tries": " ".join("null" if each is None else f"{each:g}" for each in tries)},
            failed="a query failed" if None in tries else None,
            spreads={HOT.name: spread(later)},
        )
    if any(isinstance(document.get(each.name), dict | list) for each in OF_THE_RUN):
        skips.add("left out the load times and sizes of single data sets", None)
    elif values := {
        each: js.number_at(document, each.name, "the run") for each in OF_THE_RUN if each.name in stated
    }:
        yield replace(run, values=values)


FORMAT = Format("clickbench", detect, read)
