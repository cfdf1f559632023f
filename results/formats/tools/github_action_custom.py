"""What a script writes for github-action-benchmark's `customSmallerIsBetter` and `customBiggerIsBetter`."""

import re
from typing import Any

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools import _json_documents as js
from results.formats.tools._action_benches import CUSTOM, bench_of, numbered, unit_metric
from results.formats.tools._benchmarks import Result, build_rows
from results.formats.tools._skips import Skips

NAME = "github-action-custom"
REQUIRED, NOTES = {"name", "unit", "value"}, ("range", "extra")

_START = re.compile(r'^[ \t]*\[\s*\{\s*"(?:name|unit|value|range|extra)"', re.MULTILINE)


def detect(source: Source) -> bool:
    if (
        len(source.data) > js.MOST_BYTES_PARSED
        or not _START.search(source.head)
        or '"unit"' not in source.head
    ):
        return False
    try:
        return all(isinstance(each, list) and all(map(_is_bench, each)) for each in js.documents(source))
    except InputError:
        return False


def _is_bench(fields: Any) -> bool:
    return REQUIRED <= js.mapping(fields).keys() <= {*REQUIRED, *NOTES} and not any(
        isinstance(each, list | dict) for each in fields.values()
    )


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    found = (
        Result(
            bench.name,
            {unit_metric(CUSTOM, bench.unit): bench.value},
            notes={key: js.text(fields.get(key)) for key in NOTES},
            margins={unit_metric(CUSTOM, bench.unit): bench.margin},
        )
        for document in js.documents(source)
        for fields in js.objects(document, "the file")
        if (bench := bench_of(fields, skips))
    )
    return build_rows(NAME, list(numbered(found)), skips)


FORMAT = Format(NAME, detect, read)
