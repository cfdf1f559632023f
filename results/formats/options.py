"""Read options: the same names as query fields, form fields, flags and front matter."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, get_args

from results.formats.limits import limits
from results.formats.option_names import ASSIGNMENTS as ASSIGNMENTS
from results.formats.option_names import HELP as HELP
from results.formats.option_names import PATTERNS as PATTERNS
from results.formats.problems import InputError, no_such
from results.formats.rows import Better
from results.formats.text import storable

LISTS = ("dims", "metrics", "notes", "ignore", "columns", "missing")
_NEXT_LABEL = re.compile(r"[,;](?= ?[^\W\d][\w.-]{0,60} ?=)")


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    dims: list[str] = field(default_factory=list)
    metrics: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    repeat: str | None = None
    label: dict[str, str] = field(default_factory=dict)
    fact: dict[str, str] = field(default_factory=dict)
    across: str | None = None
    value: str | None = None
    columns: list[str] = field(default_factory=list)
    title: str | None = None
    paths: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    extract: list[tuple[str, str]] = field(default_factory=list)
    interval: float | None = None
    line: str | None = None
    better: dict[str, Better] = field(default_factory=dict)
    unit: dict[str, str] = field(default_factory=dict)
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: list[str] = field(default_factory=list)
    skip: int = 0
    lenient: bool = False  # they cover many files, and so may name a column that this one lacks


def parse_options(pairs: Iterable[tuple[str, str]]) -> ReadOptions:
    """Return options from (name, text) pairs, as a query string or a command line gives them."""
    found: dict[str, Any] = {}
    for name, text in pairs:
        if name not in HELP:
            raise InputError(no_such("read option", storable(name), HELP))
        if storable(text) != text:
            raise InputError(f"`{name}` holds a NUL character, or bytes that are not text")
        if not text:
            continue
        if name in LISTS:
            found.setdefault(name, []).extend(part.strip() for part in text.split(",") if part.strip())
        elif name in PATTERNS:
            found.setdefault(name, []).append(text)
        elif name == "label":
            found.setdefault(name, {}).update(_labels(text))
        elif name == "extract":
            found.setdefault(name, []).append(_assignment(name, text))
        elif name in ASSIGNMENTS:
            key, value = _assignment(name, text)
            found.setdefault(name, {})[key] = _checked(name, value.strip())
        else:
            found["format" if name == "from" else name] = _checked(name, text)
    most = limits().pattern_characters
    if sum(len(expression) for _, expression in found.get("extract", [])) > most:
        raise InputError(f"`extract` is over the limit of {most:,} characters in all")
    return ReadOptions(**found)


def _labels(text: str) -> list[tuple[str, str]]:
    """Read `build=8.4.8, tier=2G` as two labels, but `flags=a=1,b=2` and `cpu=Xeon, 8 cores` as one."""
    parts = _NEXT_LABEL.split(text)
    labels = [_assignment("label", part) for part in (parts if parts[0].count("=") == 1 else [text])]
    return [(name, value.strip()) for name, value in labels]


def _assignment(option: str, text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not key.strip() or not value.strip():
        raise InputError(f"`{option}` takes NAME=VALUE, not `{text}`")
    return key.strip(), value


def _checked(option: str, text: str) -> str | float:
    if option == "better" and text not in get_args(Better):
        raise InputError(f"`better` takes higher, lower or none, not `{text}`")
    if option == "decimal" and text not in (".", ","):
        raise InputError(f"`decimal` takes `.` or `,`, not `{text}`")
    if option == "skip":
        if not (text.isascii() and text.isdigit() and len(text) < 10):
            raise InputError(f"`skip` takes a number of lines, not `{text}`")
        return int(text)
    if option == "interval":
        try:
            seconds = float(text)
        except ValueError:
            seconds = 0
        if not (isfinite(seconds) and seconds > 0):
            raise InputError(f"`interval` takes a positive number of seconds, not `{text}`")
        return seconds
    return text


def option_pairs(mapping: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Turn options as YAML or JSON gives them into the pairs of a query string."""
    pairs = []
    for name, given in mapping.items():
        for item in given if isinstance(given, list) else [given]:
            if isinstance(item, dict):
                pairs += [(name, f"{key}={_text(name, value)}") for key, value in item.items()]
            else:
                pairs.append((name, _text(name, item)))
    return pairs


def _text(option: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"`{option}` takes text, a list of texts, or names with a text each")
    return str(value)
