"""The program that writes a Parquet file's frame as the CSV that its writer would have saved."""

import json
import re
import sys
from contextlib import suppress
from io import BytesIO
from typing import Any

import polars as pl

from results.formats.limits import MIB, limits
from results.formats.problems import InputError, TooLargeError
from results.formats.sheet import check_text, check_width
from results.formats.text import excerpt

STATUSES = {InputError: 65, TooLargeError: 66}
MEMORY_PER_BYTE, LEAST_MEMORY = 12, 2048 * MIB

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_LEVEL = re.compile(r"'([^']*)'|([^\s(),']+)")  # in `('qps', 8)`


def as_csv(data: bytes) -> str:
    schema = pl.read_parquet_schema(BytesIO(data))
    check_width(len(schema), pl.scan_parquet(BytesIO(data)).select(pl.len()).collect().item())
    for name, kind in schema.items():
        if kind.is_nested() or kind == pl.Binary:
            what = "is nested; flatten it" if kind.is_nested() else "holds bytes; save it as text"
            raise InputError(f"the Parquet column {excerpt(name)} {what}, or leave it out of the file")
    _check_texts(data)
    pandas = json.loads(pl.read_parquet_metadata(BytesIO(data)).get("pandas", "{}"))
    return _csv(pl.read_parquet(BytesIO(data)), pandas)


def _check_texts(data: bytes) -> None:
    """Measure texts, which are stored once for all their rows. With Arrow's types, polars would hash each."""
    plain = pl.scan_parquet(BytesIO(data.replace(b"ARROW:schema", b"ARROW:unused")))
    lengths = plain.select(pl.col(pl.String).str.len_bytes().cast(pl.Int64).sum()).collect()
    check_text(sum(each.item() for each in lengths))


def _csv(frame: pl.DataFrame, pandas: dict[str, Any]) -> str:
    columns = {column.name: column for column in frame}
    named = [*_index(pandas, columns, frame.height), *((_name(n, pandas), c) for n, c in columns.items())]
    cells = pl.DataFrame({str(index): _writable(column) for index, (_, column) in enumerate(named)})
    header = ",".join('"' + name.replace('"', '""') + '"' for name, _ in named)
    # Quoted, a label that starts with `#` is no comment.
    return f"{header}\n{cells.write_csv(include_header=False, quote_style='non_numeric')}"


def _index(pandas: dict[str, Any], columns: dict[str, pl.Series], height: int) -> list[tuple[str, pl.Series]]:
    """Take pandas' index out of `columns`. It is stored last, or for a range only described."""
    index = []
    for level in pandas.get("index_columns", []):
        if isinstance(level, dict):
            if (
                level["name"] is not None
                and len(range(level["start"], level["stop"], level["step"])) == height
            ):
                index.append(
                    (str(level["name"]), pl.int_range(height, eager=True) * level["step"] + level["start"])
                )
        elif level in columns:
            index.append(("" if _UNNAMED_INDEX.fullmatch(level) else level, columns.pop(level)))
    return index


def _name(name: str, pandas: dict[str, Any]) -> str:
    if len(pandas.get("column_indexes", [])) < 2 or not name.startswith("("):
        return name
    return " ".join(filter(None, map("".join, _LEVEL.findall(name))))


def _writable(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True).cast(pl.String) + " s"
    if column.dtype == pl.Time:
        return column.dt.to_string("%T%.f")
    if isinstance(column.dtype, pl.Datetime):
        is_days = not column.dtype.time_zone and (column.dt.truncate("1d") == column).all()
        return column.dt.to_string(
            "%F" if is_days else "%FT%T%.f%:z" if column.dtype.time_zone else "%FT%T%.f"
        )
    return column if column.dtype.is_numeric() else column.cast(pl.String).replace("", None)


def main() -> None:
    """Turn standard input into CSV, or into an error's message and its status."""
    if sys.platform == "linux":
        import resource

        most = max(MEMORY_PER_BYTE * limits().file_bytes, LEAST_MEMORY)
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    try:
        text, status = as_csv(sys.stdin.buffer.read()), 0
    except InputError as error:
        text, status = str(error), STATUSES[type(error)]
    sys.stdout.buffer.write(text.encode())
    sys.exit(status)


if __name__ == "__main__":
    main()
