"""Helpers for the tests of the system monitors' and microbenchmark tools' readers."""

import csv
import json
import random
from pathlib import Path

import pytest

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.reader import read
from results.formats.rows import name_key
from results.formats.source import Source
from results.formats.tools import tool_formats
from tests.corpus import CORPUS

FIXTURES = Path(__file__).parent / "fixtures"
SCRAPS = [*'\n\t ,;:|"-./={[0e%é', "", "NaN", "1e999", "9" * 400, "\n\n"]
WRONG_VALUES = [None, True, "", "x", "\ud800", -1, 10**400, [], [[]], [None], [{}], {}, {"value": []}]


def fixture_text(name):
    [path] = (path for folder in ("micro", "system") if (path := FIXTURES / folder / name).exists())
    return path.read_text(encoding="utf-8")


def read_text(text, **options):
    return read(text.encode(), options=ReadOptions(**options))


def read_fixture(name, **options):
    return read_text(fixture_text(name), **options)


def column(rows, name, **dims):
    """A column's cells that are not null, in the rows that have these dimensions."""
    [key] = (key for key in (name, f"m:{name}", f"d:{name}", f"n:{name}") if key in rows.frame.columns)
    return [
        row[key]
        for row in rows.frame.iter_rows(named=True)
        if row[key] is not None and all(row.get(f"d:{dim}") == text for dim, text in dims.items())
    ]


def described(rows, name):
    [metric] = (metric for metric in rows.metrics if metric.name == name)
    return metric.unit, metric.better


def warned(rows, words):
    return [warning.line for warning in rows.warnings if words in warning.message]


def check_facts(path, *extractors):
    """Holds a corpus file to its facts. Each extractor gives one fact's metric and value, in their order."""
    with (CORPUS / "FACTS.tsv").open(encoding="utf-8") as file:
        facts = [fact for fact in csv.DictReader(file, delimiter="\t") if fact["file"] == path]
    rows = read((CORPUS / path).read_bytes())
    for fact, extract in zip(facts, extractors, strict=True):
        metric, value = extract(rows)
        assert value == pytest.approx(float(fact["value"]), rel=1e-12), fact["what"]
        unit = None if fact["unit"] in ("count", "ratio") else fact["unit"]
        assert (described(rows, metric) if metric else (None, "none")) == (unit, fact["better"]), fact["what"]


def only(cells):
    [cell] = cells
    return cell


def first(cells):
    return cells[0]


def value(metric, pick=only, **dims):
    return lambda rows: (metric, pick(column(rows, metric, **dims)))


def count(name, **dims):
    return lambda rows: (None, len(column(rows, name, **dims)))


def check_detection(format_name, *patterns):
    """True for the corpus files that match the patterns, and for no other."""
    detect = tool_formats()[format_name].detect
    files = [path for path in CORPUS.rglob("*") if path.is_file()]
    own = {path for pattern in patterns for path in CORPUS.glob(pattern)}
    assert {path for path in files if detect(Source(path.name, path.read_bytes()))} == own


def check_damage(format_name, *names, rounds=70):
    """Cut, garbled or misshapen, a file gives sound rows or an InputError."""
    chance = random.Random(format_name)
    readable = 0
    for name in names:
        text = fixture_text(name)
        for _ in range(rounds):
            misshape = name.endswith(".json") and chance.random() < 0.7
            source = Source(name, (_misshapen if misshape else _garbled)(text, chance).encode())
            try:
                tool_formats()[format_name].detect(source)
                rows = tool_formats()[format_name].read(source, ReadOptions())
            except InputError:
                continue
            readable += 1
            columns = [*rows.dimensions, *rows.notes, *(metric.name for metric in rows.metrics)]
            assert len(set(columns)) == len(columns)
            assert not {"metric", "file"} & set(map(name_key, rows.dimensions))
            assert all(rows.frame[f"m:{metric.name}"].is_finite().all() for metric in rows.metrics)
    assert readable


def _garbled(text, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text) + 1)
        end = len(text) if chance.random() < 0.15 else at + chance.choice([0, 1, 1, 5, 60])
        text = text[:at] + chance.choice(SCRAPS) + text[end:]
    return text


def _misshapen(text, chance):
    node = document = json.loads(text)
    while True:
        key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and chance.random() < 0.8):
            break
        node = node[key]
    if chance.random() < 0.2:
        del node[key]
    else:
        node[key] = chance.choice(WRONG_VALUES)
    return json.dumps(document)


def margins(rows, name, **dims):
    """What the file states after each value's `±`, in the metric's unit."""
    stated = rows.frame.drop_nulls([f"m:{name}", f"e:{name}"])
    own = (row for row in stated.iter_rows(named=True) if all(row[f"d:{k}"] == v for k, v in dims.items()))
    return pytest.approx([row[f"m:{name}"] * row[f"e:{name}"] for row in own], rel=1e-6)


def failed_tests(rows):
    return rows.frame.drop_nulls("failed")["d:test"].to_list()
