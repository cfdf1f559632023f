"""Reads the settings and system listings that lie among results: `my.cnf`, `pg_settings`, `lscpu`."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from results.formats.facts.secrets import without_secrets
from results.formats.rows import CPU
from results.formats.source import Source
from results.formats.tables.split.json_records import looks_like_json
from results.formats.text import word_set

MOST_BYTES, MOST_FACTS = 2**20, 10_000
FEWEST_UNNAMED = 8  # settings, in a file that only its content shows to be a list of them
KIND_WORDS = word_set(
    "cnf conf cfg ini toml yaml yml properties facts config configuration settings options params parameters "
    "variables vars sysctl lscpu cpuinfo uname cmdline sysinfo hardware metadata"
)
Pairs = Iterator[tuple[str, str]]

_SIGNATURE = re.compile(
    r"^(?:[|\" ]*Variable_name\b|[|\" ]*name[\" ]*[|,\t][\" ]*setting\b|Architecture: |vendor_id\s+: "
    r"|.{0,20}Percona (?:Toolkit|pt-)|\[(?:mysqld|mariadbd?)\]|(?:kernel|vm|net|fs)\.[\w.-]+ = "
    r"|Linux \S+ \d\S+ #)",
    re.MULTILINE,
)
# What a server has counted, and the environment, which is full of secrets that have no such name.
_COUNTER = re.compile(r"(?i)com_|handler_|innodb_(?:rows|data_(?:read|writ))|bytes_sent|memfree$|nr_free_")
_ENVIRONMENT = re.compile(r"^(?:declare -x |export )?(?:PATH|HOME|SHLVL)=", re.MULTILINE)
_UNAME = re.compile(r"(Linux|Darwin|FreeBSD) (\S+) (\d\S+) .{0,300}?(\S+)(?: GNU/Linux)?")
_SECTION = re.compile(r"\[+([^\]]{1,80})\]+|# ([A-Z][^#]{0,80}) #{3,}")
_MAIN_SECTION = re.compile(r"(?i)mysqld|mariadbd?|server|default|global|percona toolkit.*|configuration file")
_PAIR = re.compile(r"([^\W\d][\w .()/,-]{0,100}?)(?:\s*[=|]\s*|\s*:(?:\s+|$)|\t\s*)(.*)")
_WORD_AND_REST = re.compile(r"([a-z][\w.-]{0,100})(?: +(.*))?")
_VALUE = re.compile(r"""(?:'((?:[^']|'')*)'|"([^"]*)")\s*(?:#.*)?|((?:[^#]|(?<=\S)#)*)(?:#.*)?""")
_RENAMED = dict.fromkeys(("model_name", "models", "processor.models", "machdep.cpu.brand_string"), CPU)
_RENAMED["kernel.osrelease"] = "kernel"


def is_listing(source: Source) -> bool:
    """Return whether the file starts as a known list of settings does."""
    return bool(_SIGNATURE.search(source.head[:2000]))


def facts_in(source: Source) -> dict[str, str]:
    """Return the file's facts; none if it is no list of settings."""
    if len(source.data) > MOST_BYTES or _ENVIRONMENT.search(source.text):
        return {}
    words = re.split(r"[\W_\d]+", PurePosixPath(source.name).name.lower())
    is_named, is_json = not KIND_WORDS.isdisjoint(words), looks_like_json(source.head)
    if "env" in words or (is_json and not is_named):
        return {}
    texts: dict[str, dict[str, None]] = {}
    for name, text in _json_pairs(source.text) if is_json else _pairs(source.lines, is_named):
        name = re.sub(r"[\s-]+", "_", name.strip().lower()).removeprefix("loose_")
        text = re.sub(r"^\d+x(?=\D)", "", text) if name.endswith("models") else text
        texts.setdefault(_RENAMED.get(name, name), {})[" ".join(text.split())] = None
    facts = {name: "; ".join(each) for name, each in texts.items()}
    is_status = any(map(_COUNTER.match, facts))
    if (
        is_status
        or len(facts) > MOST_FACTS
        or not (is_named or is_listing(source) or _are_set(facts, source))
    ):
        return {}
    return without_secrets(facts)


def _are_set(facts: dict[str, str], source: Source) -> bool:
    """Return whether nearly every line names one thing, and enough are switches, as in `SHOW VARIABLES`."""
    switches = sum(text.lower() in ("on", "off") for text in facts.values())
    lines = sum(bool(line.strip()) and not line.lstrip().startswith("#") for line in source.lines)
    return len(facts) >= max(FEWEST_UNNAMED, 0.9 * lines) and switches * 10 >= len(facts)


def _pairs(lines: list[str], is_named: bool) -> Pairs:
    prefix, separator, parents = "", "", list[tuple[int, str]]()
    for raw in lines:
        line = raw.strip()[:10_000]
        if found := _SECTION.fullmatch(line):
            title = (found[1] or found[2]).strip()
            prefix = "" if _MAIN_SECTION.fullmatch(title) else f"{title}."
        elif found := re.match(r"[|\" ]*(?:Variable_name|name)[\" ]*([|,\t])[\" ]*(?:Value|setting)\b", line):
            separator = found[1]
        elif found := _UNAME.fullmatch(line):
            yield from zip(("os", "host", "kernel", "architecture"), found.groups(), strict=True)
        elif separator:
            cells = next(csv.reader([line.removeprefix("|")], delimiter=separator), [])
            if cells and re.fullmatch(r"\w[\w.]*", cells[0].strip()):
                yield cells[0], "".join(cells[1:2])
        elif found := _PAIR.fullmatch(line.strip("| ")) or (is_named and _WORD_AND_REST.fullmatch(line)):
            # YAML nests by indentation. lscpu does too, but under names in capitals, which say nothing more.
            depth = len(raw) - len(raw.lstrip())
            parents = [each for each in parents if each[0] < depth]
            if line == f"{found[1]}:":
                parents += [(depth, f"{found[1]}.")] if line.islower() else []
            else:
                name = prefix + "".join(parent for _, parent in parents) + found[1]
                yield name, "on" if found[2] is None else _unquoted(found[2])


def _unquoted(text: str) -> str:
    """Return a setting's value, without its quotes or the comment after it."""
    found = _VALUE.fullmatch(text)
    return next((each for each in found.groups() if each), "") if found else text


def _json_pairs(text: str) -> Pairs:
    def flat(name: str, value: Any) -> Pairs:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from flat(f"{name}.{key}" if name else key, inner)
        elif name:
            yield name, value if isinstance(value, str) else json.dumps(value)

    try:
        return iter(list(flat("", json.loads(text))))
    except (ValueError, RecursionError):
        return iter(())
