"""A tool's JSON, which may be cut short, of the wrong shape, or among other output."""

import json
import re
from collections.abc import Iterator
from typing import Any

from results.formats.json_text import decode_at, storable_json
from results.formats.problems import InputError
from results.formats.source import Source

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
    if is_number(value) or value in ("+INF", "-INF"):
        return float(value)
    raise InputError(f"{what} should be a number")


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
