"""Reads the settings and system listings that lie among results: `my.cnf`, `pg_settings`, `lscpu`."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from results.formats.facts.secrets import without_secrets
from results.formats.facts.settings_text import UNAME, Setting, from_records, json_settings, settings_in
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

_SIGNATURE = re.compile(
    r"^(?:[|\" ]*Variable_name\b|[|\" ]*name[\" ]*[|,\t][\" ]*setting\b|Architecture: |vendor_id\s+: "
    r"|.{0,20}Percona (?:Toolkit|pt-)|\[(?:mysqld|mariadbd?)\]|(?:kernel|vm|net|fs)\.[\w.-]+ = "
    r"|Linux \S+ \d\S+ #|-\[ RECORD 1 \].*\nname +\| .*\nsetting )",
    re.MULTILINE,
)
# What a server has counted, and the environment, which is full of secrets that have no such name.
_COUNTER = re.compile(r"(?i)com_|handler_|innodb_(?:rows|data_(?:read|writ))|bytes_sent|nr_free_")
_ENVIRONMENT = re.compile(r"^(?:declare -x |export )?(?:PATH|HOME|SHLVL)=", re.MULTILINE)
_NOT_IN_FORCE = re.compile(r"(?:~|\.(?:bak|backup|sample|dist|example|template)|pg_(?:hba|ident)\.conf)$")
_MACHINE_LINE = re.compile(r"^ *(?:[Mm]odel name\s*: .*|Linux \S+ \d\S+ #.*)", re.MULTILINE)
_RENAMED = dict.fromkeys(("model_name", "models", "processor.models", "machdep.cpu.brand_string"), CPU)
_RENAMED |= dict.fromkeys(("kernel.osrelease", "uname"), "kernel")


def is_only_settings(source: Source) -> bool:
    """Return whether the file's text, whatever its name, is a list of settings and nothing else."""
    if not (_SIGNATURE.search(start := source.head[:2000]) or re.search(r"(?m)[\t|=] ?(?:ON|OFF)\b", start)):
        return False
    facts = facts_in(replace(source, name=""))
    return _fill_the_file(facts, source) or bool(facts and start.startswith(("-[ RECORD", "# Percona")))


def machine_in(log: Source) -> dict[str, str]:
    """Return what `lscpu` and `uname -a` printed at the start of a file of results."""
    lines = _MACHINE_LINE.findall(log.head) if "#" in log.head or "odel name" in log.head else []
    return _by_name([*settings_in(lines, is_named=False, has_comments=False)])


def facts_in(source: Source) -> dict[str, str]:
    """Return the file's facts; none if it is no list of settings."""
    if len(source.data) > MOST_BYTES or _ENVIRONMENT.search(source.text):
        return {}
    words = re.split(r"[\W_\d]+", PurePosixPath(source.name).name.lower())
    is_named, is_json = not KIND_WORDS.isdisjoint(words), looks_like_json(source.head)
    if "env" in words or (is_json and not is_named) or _NOT_IN_FORCE.search(source.name):
        return {}
    if (lone := {"cmdline", "uname"}.intersection(words)) and not UNAME.match(source.text):
        return without_secrets({_RENAMED.get(min(lone), min(lone)): " ".join(source.text.split())})
    facts = _by_name(
        json_settings(source.text)
        if is_json
        else from_records([*settings_in(source.lines, is_named=is_named, has_comments="facts" not in words)])
    )
    switches = sum(text.lower() in ("on", "off") for text in facts.values())
    are_set = _fill_the_file(facts, source) and switches * 10 >= len(facts)  # as in `SHOW VARIABLES`
    is_known = is_named or are_set or _SIGNATURE.search(source.head[:2000])
    return facts if is_known and len(facts) <= MOST_FACTS and not any(map(_COUNTER.match, facts)) else {}


def _by_name(settings: list[Setting]) -> dict[str, str]:
    texts: dict[str, dict[str, None]] = {}
    for name, text, replaces in settings:
        name = re.sub(r"[\s-]+", "_", name.strip().lower()).removeprefix("loose_")
        text = re.sub(r"^\d+x(?=\D)", "", text) if name.endswith("models") else text  # as in `80xIntel`
        name = _RENAMED.get(name, name)
        if replaces or name not in texts:
            texts[name] = {}
        texts[name][" ".join(text.split())] = None
    facts = {name: " ".join(each) if "." in name else "; ".join(each) for name, each in texts.items()}
    if "memfree" in facts:  # /proc/meminfo, of which only the total lasts
        facts = {name: text for name, text in facts.items() if name == "memtotal" or not text.endswith(" kB")}
    return without_secrets(facts)


def _fill_the_file(facts: dict[str, str], source: Source) -> bool:
    lines = sum(bool(re.match(r'[\s|"]*[^\W\d]', line)) for line in source.lines)
    return len(facts) >= max(FEWEST_UNNAMED, 0.9 * lines, source.text.count("\n") / 20)
