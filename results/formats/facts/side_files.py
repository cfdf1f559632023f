"""Reads the settings and system listings that lie among results: `my.cnf`, `pg_settings`, `lscpu`."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import replace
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
_HEADER = re.compile(r"[|\" ]*(?:Variable_name|name)[\" ]*([|,\t])[\" ]*(?:Value|setting)\b(\W+unit\b)?")
_UNAME = re.compile(r"(Linux|Darwin|FreeBSD) (\S+) (\d\S+) .{0,300}?(\S+)(?: GNU/Linux)?")
_SECTION = re.compile(r"\[+([^\]]{1,80})\]+|# ([A-Z][^#]{0,80}) #{3,}")
_MAIN_SECTION = re.compile(
    r"(?i)mysqld|mariadbd?|server|default|global|percona toolkit.*|report on port.*|configuration file"
)
_PAIR = re.compile(r"([^\W\d][\w .()/,-]{0,100}?)(?:\s*[=|]\s*|\s*:(?:\s+|$)|\t\s*)(.*)")
_WORD_AND_REST = re.compile(r"([a-z][\w.-]{0,100})(?: +(.*))?")
_VALUE = re.compile(r"""(?:'((?:[^']|'')*)'|"([^"]*)")\s*(?:#.*)?|((?:[^#]|(?<=\S)#)*)(?:#.*)?""")
_RENAMED = dict.fromkeys(("model_name", "models", "processor.models", "machdep.cpu.brand_string"), CPU)
_RENAMED |= dict.fromkeys(("kernel.osrelease", "uname"), "kernel")


def is_only_settings(source: Source) -> bool:
    """Return whether the file's text, whatever its name, is a list of settings and nothing else."""
    if not (_SIGNATURE.search(start := source.head[:2000]) or re.search(r"(?m)[\t|=] ?(?:ON|OFF)\b", start)):
        return False
    return _fill_the_file(facts_in(replace(source, name="")), source)


def facts_in(source: Source) -> dict[str, str]:
    """Return the file's facts; none if it is no list of settings."""
    if len(source.data) > MOST_BYTES or _ENVIRONMENT.search(source.text):
        return {}
    words = re.split(r"[\W_\d]+", PurePosixPath(source.name).name.lower())
    is_named, is_json = not KIND_WORDS.isdisjoint(words), looks_like_json(source.head)
    if "env" in words or (is_json and not is_named):
        return {}
    if (lone := {"cmdline", "uname"}.intersection(words)) and not _UNAME.match(source.text):
        return without_secrets({_RENAMED.get(min(lone), min(lone)): " ".join(source.text.split())})
    texts: dict[str, dict[str, None]] = {}
    for name, text in _json_pairs(source.text) if is_json else _pairs(source.lines, is_named):
        name = re.sub(r"[\s-]+", "_", name.strip().lower()).removeprefix("loose_")
        text = re.sub(r"^\d+x(?=\D)", "", text) if name.endswith("models") else text
        texts.setdefault(_RENAMED.get(name, name), {})[" ".join(text.split())] = None
    facts = {name: "; ".join(each) for name, each in texts.items()}
    is_status = any(map(_COUNTER.match, facts))
    switches = sum(text.lower() in ("on", "off") for text in facts.values())
    is_known = is_named or _SIGNATURE.search(source.head[:2000])
    are_set = _fill_the_file(facts, source) and switches * 10 >= len(facts)  # as in `SHOW VARIABLES`
    return (
        without_secrets(facts) if (is_known or are_set) and not is_status and len(facts) <= MOST_FACTS else {}
    )


def _fill_the_file(facts: dict[str, str], source: Source) -> bool:
    lines = sum(bool(re.match(r'[\s|"]*[^\W\d]', line)) for line in source.lines)
    return len(facts) >= max(FEWEST_UNNAMED, 0.9 * lines, source.text.count("\n") / 20)


def _pairs(lines: list[str], is_named: bool) -> Pairs:
    prefix, separator, width, parents = "", "", 2, list[tuple[int, str]]()
    for raw in lines:
        line = raw.strip()[:10_000]
        if found := _SECTION.fullmatch(line):
            title = (found[1] or found[2]).strip()
            prefix = "" if _MAIN_SECTION.fullmatch(title) else f"{title}."
        elif found := _HEADER.match(line):
            separator, width = found[1], 3 if found[2] else 2
        elif found := _UNAME.fullmatch(line):
            yield from zip(("os", "host", "kernel", "architecture"), found.groups(), strict=True)
        elif separator:
            cells = next(csv.reader([line.removeprefix("|")], delimiter=separator), [])
            if cells and re.fullmatch(r"\w[\w.]*", cells[0].strip()):
                yield cells[0], re.sub(r"\s+(?=\d+kB\s*$)", " × ", " ".join(cells[1:width]))
        elif found := _PAIR.fullmatch(line.strip("| ") + "\t" * raw.endswith("\t")) or (
            _WORD_AND_REST.fullmatch(line) if is_named else None
        ):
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
