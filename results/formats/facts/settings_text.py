"""The names and values in a text of settings, in the ways that files, servers and system tools write them."""

import csv
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

HEADER = re.compile(r"[|\" ]*(?:Variable_name|name)[\" ]*([|,\t])[\" ]*(?:Value|setting)\b")
UNAME = re.compile(r"(Linux|Darwin|FreeBSD) (\S+) (\d\S+) .{0,300}?(\S+)(?: GNU/Linux)?")
_SECTION = re.compile(r"\[+([^\]]{1,80})\]+|# ([A-Z][^#]{0,80}) #{3,}")
_MAIN_SECTION = re.compile(
    r"(?i)mysqld|mariadbd?|server|default|global|percona toolkit.*|report on port.*|configuration file"
)
_ROW = re.compile(r"[A-Za-z][\w.]{0,100}([|,])")  # as psql prints one with no header
_UNIT = re.compile(r"\d*[kMG]?B|ms|s|min")
_PAIR = re.compile(r"([^\W\d][\w .()/,-]{0,100}?)(\s*[=|]\s*|\s*:(?:\s+|$)|\t\s*)(.*)")
_WORD_AND_REST = re.compile(r"([a-z][\w.-]{0,100})( +|$)(.*)")
_QUOTED = re.compile(r"""(?:'((?:[^']|'')*)'|"([^"]*)")\s*(?:#.*)?""")


class Setting(NamedTuple):
    name: str
    text: str
    replaces: bool = False  # an earlier one of its name; otherwise both count


def settings_in(lines: list[str], *, is_named: bool, has_comments: bool) -> Iterator[Setting]:
    """Yield what the lines set. Only in a file that `is_named` for settings is a line of mere words one."""
    prefix, separator, parents = "", "", list[tuple[int, str]]()
    for raw in lines:
        line, depth = raw.strip()[:10_000], len(raw) - len(raw.lstrip())
        if not line or re.fullmatch(r"\(\d+ rows?\)", line):
            separator = ""
        elif found := _SECTION.fullmatch(line):
            title = (found[1] or found[2]).strip()
            prefix = "" if _MAIN_SECTION.fullmatch(title) else f"{title}."
        elif found := HEADER.match(line):
            separator = found[1]
        elif found := UNAME.fullmatch(line):
            yield from map(Setting, ("os", "host", "kernel", "architecture"), found.groups())
        elif between := separator or ((row := _ROW.match(line)) and row[1]):
            cells = next(csv.reader([line.lstrip("|")], delimiter=between))
            name, text, unit = (cell.strip() for cell in [*cells, "", "", ""][:3])
            if re.fullmatch(r"\w[\w.]*", name):
                yield Setting(name, _with_unit(text, unit))
        elif line.startswith("- ") and (owners := [name for at, name in parents if at <= depth]):
            yield Setting(prefix + ".".join(owners), _value(line[2:], r" #"))  # an item of a YAML list
        elif found := _PAIR.fullmatch(line.strip("| ") + "\t" * raw.endswith("\t")) or (
            _WORD_AND_REST.fullmatch(line) if is_named else None
        ):
            # YAML nests by indentation. lscpu does too, but under names in capitals, which say nothing more.
            parents = [each for each in parents if each[0] < depth]
            name, sign, text = found[1], found[2].strip(), found[3]
            if line == f"{name}:" and line.islower():
                parents.append((depth, name))
            elif line != f"{name}:":
                text = _value(text, "#" if sign == "=" else r"\s#") if has_comments else text
                path = prefix + ".".join([*(parent for _, parent in parents), name])
                yield Setting(path, text if found[2] else "on", replaces=sign == "=")


def from_records(settings: list[Setting]) -> list[Setting]:
    """Return one setting for each record, if they were printed a field a line, as by psql's `\\x`."""
    names = [each.name.lower() for each in settings] + ["", ""]
    records = [
        Setting(
            each.text,
            _with_unit(settings[at + 1].text, settings[at + 2].text if names[at + 2] == "unit" else ""),
        )
        for at, each in enumerate(settings)
        if names[at] in ("name", "variable_name") and names[at + 1] in ("setting", "value")
    ]
    return records if len(records) > 1 else settings


def json_settings(text: str) -> list[Setting]:
    def flat(name: str, value: Any) -> Iterator[Setting]:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from flat(f"{name}.{key}" if name else key, inner)
        elif name:
            yield Setting(name, value if isinstance(value, str) else json.dumps(value))

    try:
        return list(flat("", json.loads(text)))
    except (ValueError, RecursionError):
        return []


def _with_unit(text: str, unit: str) -> str:
    return f"{text}{' × ' if unit[0].isdigit() else ' '}{unit}" if _UNIT.fullmatch(unit) else text


def _value(text: str, comment: str) -> str:
    """Return a setting's value, without its quotes or the comment after it."""
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] or quoted[2] or "" if quoted else re.split(comment, text, maxsplit=1)[0]
