"""Finds ratios whose sides ran on different processors, which say nothing of the builds compared."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from reports.analysis.table import Table
from results.formats.rows import CPU, Facts

MOST_NAMED = 4
_MACHINE = re.compile(r"(?i)cpu|processor|machine|host|testbed|instance|hardware|arch|platform|runner|node")
_WORD = re.compile(r"[^\W_]{2,}")
_TRIMMINGS = re.compile(r"\((?:r|tm)\)|\b(?:cpu|processor|\d+-core)\b|@.*|[\W_]")


def with_caution(table: Table, facts: Sequence[Sequence[Facts]]) -> Table:
    """Add a caution that names the processors, unless machines are compared. `facts` are each file's."""
    along = table.along
    if not differ(facts) or along is None or _MACHINE.search(along.label):
        return table
    stated = _processors(facts)
    by_file = pl.DataFrame({"text": stated, "model": [text and _model(text) for text in stated]})
    used = (
        table.cells.filter(kind="value")
        .select("id", along.column, "uploads")
        .explode("uploads")
        .unique(maintain_order=True)
        .join(by_file.with_row_index("uploads"), "uploads", maintain_order="left")
        .drop_nulls("model")
    )
    if _name_their_processors(used.select(along.column, "text").unique().rows(), along.levels):
        return table
    of_cells = used.group_by("id").agg(pl.col("model").unique().sort().str.join("\n"))
    unlike = (
        table.cells.filter(kind="ratio")
        .select("of_cell", "to_cell")
        .join(of_cells, left_on="of_cell", right_on="id")
        .join(of_cells, left_on="to_cell", right_on="id")
        .filter(pl.col("model") != pl.col("model_right"))
    )
    if unlike.is_empty():
        return table
    cells = pl.concat([unlike["of_cell"], unlike["to_cell"]]).implode()
    *first, last = used.filter(pl.col("id").is_in(cells)).unique("model", maintain_order=True)["text"]
    named = f"{', '.join(first[: MOST_NAMED - 1])} and {last if len(first) < MOST_NAMED else 'others'}"
    return replace(table, cautions=[*table.cautions, f"The sides ran on different processors: {named}"])


def differ(facts: Sequence[Sequence[Facts]]) -> bool:
    return len({_model(text) for text in set(_processors(facts)) if text}) > 1


def _processors(facts: Sequence[Sequence[Facts]]) -> list[str | None]:
    if any(stated := _stated(facts, CPU)):
        return stated
    # Google Benchmark names no model, and its MHz follow the load.
    return [count and f"{count} CPUs" for count in _stated(facts, "num_cpus")]


def _model(text: str) -> str:
    return _TRIMMINGS.sub("", text.lower())


def _stated(facts: Sequence[Sequence[Facts]], name: str) -> list[str | None]:
    return [next((each.texts[name] for each in reversed(own) if each.texts.get(name)), None) for own in facts]


def _name_their_processors(used: list[tuple[int, str]], levels: list[str | None]) -> bool:
    """Return whether each value has a word of its own processor alone, as `xeon.txt` and `epyc.txt` do."""
    words = {text: set(_WORD.findall(text.lower())) for _, text in used}
    shared = set.intersection(*words.values()) if words else set()
    return all(
        not (words[text] - shared).isdisjoint(_WORD.findall((levels[code] or "").lower()))
        for code, text in used
    )
