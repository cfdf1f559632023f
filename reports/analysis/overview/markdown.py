"""Writes names and blocks as Markdown."""

import re
from itertools import count
from typing import Any

from reports.analysis.language.cures import yaml_line
from reports.analysis.language.markup import fenced
from results.formats.rows import Metric

Keys = dict[str, Any]
_EMPTY_TOO = ("rows", "cols", "series")  # whose default is not nothing
_UNSET: Keys = {"compare": None, "repeats": [], "reduce": [], "metrics": [], "color": "band"}
_UNSET_IN_TABLES: Keys = {"summary": [], "show": ["values", "ratios"], "rows": None, "cols": None}


class Blocks:
    """A report's blocks so far."""

    def __init__(self) -> None:
        self._written: dict[str, Keys] = {}

    def add(self, kind: str, name: str, keys: Keys) -> str:
        """Return a block. Where an earlier table reads the same rows, it has `use` and what differs."""
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        name = next(each for each in names if each not in self._written)
        keys = {key: value for key, value in keys.items() if value or key in _EMPTY_TOO}
        parent = next((each for each, own in self._written.items() if _can_use(keys, own)), None)
        self._written[name] = keys
        if parent:
            inherited = {
                key: value
                for key, value in self._written[parent].items()
                if kind == "table" or key != "summary"
            }
            unset = _UNSET | (_UNSET_IN_TABLES if kind == "table" else {})
            own = {key: value for key, value in keys.items() if inherited.get(key) != value}
            keys = {
                "use": parent,
                **own,
                **{key: unset[key] for key in inherited if key in unset.keys() - keys},
            }
        return fenced(kind, as_yaml({"id": name, **keys}))


def _can_use(keys: Keys, parent: Keys) -> bool:
    is_worth_it = "type" not in parent and not parent.keys().isdisjoint(("paths", "split", "compare"))
    is_same = all(parent.get(key) == keys.get(key) for key in ("paths", "split", "derive", "where"))
    # Entries of these are merged, and so cannot be taken back.
    return (
        is_worth_it
        and is_same
        and all(parent.get(key, {}).keys() <= keys.get(key, {}).keys() for key in ("order", "rename"))
    )


def slug(metric: Metric) -> str:
    """Make an id from the metric's name, so that comments stay with it as metrics come and go."""
    return re.sub(r"[^A-Za-z0-9_]+", "_", metric.name)[:50]


def as_yaml(keys: Keys) -> str:
    return "".join(f"{yaml_line(key, value)}\n" for key, value in keys.items())


def prose(text: str) -> str:
    return re.sub(r"([][\\`*{}<>#&$~|]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))


def code(text: str) -> str:
    """Return a name as Markdown that shows just that text."""
    text = " ".join(text.split())
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def listed(texts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
