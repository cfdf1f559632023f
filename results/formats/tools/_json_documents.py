"""A tool's JSON, which may be cut short, of the wrong shape, or among other output."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from results.formats.json_text import decode_at, storable_json
from results.formats.problems import InputError
from results.formats.source import Source
from results.formats.tools._csv_records import DECIMAL

MOST_BYTES_PARSED = 8 * 1024 * 1024  # a larger file is a table, and is not parsed to find that out

_START = re.compile(r'^[ \t]*(?=\{\s{0,200}"|\[\s{0,200}\{)', re.MULTILINE)


def documents(source: Source, prefix: str = "") -> Iterator[Any]:
    """Yield each JSON document that starts a line, or follows another or the file's `prefix`."""
    text, position = storable_json(source.text.removeprefix(prefix)), 0
    decoder = json.JSONDecoder(strict=False, parse_int=_integer)
    while True:
        if not text.startswith(("{", "["), position) or position == 0:
            start = _START.search(text, position)
            if start is None:
                return
            position = start.end()
        document, position = decode_at(decoder, text, position)
        yield document


def each_object(source: Source) -> Iterator[dict[str, Any]]:
    """Yield the objects of JSON Lines, or of arrays."""
    for document in documents(source):
        yield from objects(document if isinstance(document, list) else [document], "the file")


def first_document(source: Source) -> Any:
    """Return a file's first document, to tell a format by its shape. Return None where there is none."""
    with suppress(InputError):
        return next(documents(source), None) if len(source.data) <= MOST_BYTES_PARSED else None
    return None


def objects(value: Any, what: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise InputError(f"{what} should be a list of objects")
    return value


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def number_at(record: dict[str, Any], key: str, owner: str) -> float | None:
    return number(record.get(key), f"`{key}` of `{owner}`")


def number(value: Any, what: str) -> float | None:
    if value is None or value == "NaN":
        return None
    if (
        is_number(value)
        or value in ("+INF", "-INF")
        or (isinstance(value, str) and re.fullmatch(DECIMAL, value))
    ):
        return float(value)
    raise InputError(f"{what} should be a number")


def numbers(value: Any, what: str) -> list[float | None]:
    if not isinstance(value, list):
        raise InputError(f"{what} should be a list of numbers")
    return [number(each, f"each of {what}") for each in value]


def text(value: Any) -> str | None:
    """Return a scalar as it would be printed; None for anything else."""
    return str(value) if isinstance(value, str | int | float) else None


def texts(record: dict[str, Any]) -> dict[str, str | None]:
    return {key: text(value) for key, value in record.items()}


def name_at(record: dict[str, Any], key: str) -> str:
    name = record.get(key)
    if not isinstance(name, str) or not name:
        raise InputError(f"a result has no `{key}`")
    return name


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 300 else float(digits)
