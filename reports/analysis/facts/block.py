"""A `facts` block: a table of the facts that differ along a dimension."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import groupby

import polars as pl

from reports.analysis.data import METRIC, Data
from reports.analysis.errors import BlockError
from reports.analysis.facts.gathering import Side, sides
from reports.analysis.facts.passing import is_passing
from reports.analysis.language.spec import FactsBlock
from reports.analysis.layout import Layout, all_names
from reports.analysis.stages import axes
from reports.analysis.stages.names import parse_patterns
from reports.analysis.stages.select import Source
from reports.analysis.table import CELL_COLUMNS, TEXT, Axis, Style, Table
from reports.analysis.table_limits import refuse_too_many
from results.formats.combine import UPLOAD, Dataset, Part, combine
from results.formats.rows import BOOKKEEPING, LINE, SAMPLE, Metric, dim_column
from results.formats.shape import Shape
from results.formats.values.natural import natural_key

FACT = "fact"
MOST_TEXTS = 4  # in one cell
LONGEST_WHOLE = 100  # characters
_BETWEEN_WORDS = re.compile(r"[,\s]+")


def rows(spec: FactsBlock, source: Source) -> Data:
    """Return the rows whose facts are wanted. Where `paths` matches only side files, each stands as one."""
    if of_side_files := _matched_side_files(spec, source.whole):
        source = Source(of_side_files)
    named = all_names(spec)
    return source.with_parts(spec, named).rows(spec, named)


def _matched_side_files(spec: FactsBlock, dataset: Dataset) -> Dataset | None:
    patterns = parse_patterns(spec.paths, "paths")
    if not spec.paths or any(patterns.parts(name) is not None for name in dataset.files):
        return None
    row = pl.DataFrame([{LINE: None, SAMPLE: False}], schema=BOOKKEEPING)
    side_files = dict.fromkeys(each for own in dataset.facts for each in own if each.file)
    parts = [Part(each.file, Shape(), row, facts=(each,)) for each in side_files]
    parts = [each for each in parts if patterns.parts(each.name) is not None]
    return combine(sorted(parts, key=lambda each: natural_key(each.name)), Shape()) if parts else None


def arrange(spec: FactsBlock, data: Data) -> Layout:
    axes.check_names(data, spec)
    if (along := data.dimension(spec.along, "along")) == FACT:
        raise BlockError(f"`{FACT}` names this block's rows, so it cannot run along that", "along")
    return Layout([], [FACT], [along])


def tabulate(spec: FactsBlock, data: Data) -> Table:
    layout = arrange(spec, data)
    [along] = layout.cols
    placed = data.frame.drop_nulls(dim_column(along))  # the others are of files of another kind
    data = replace(
        data, frame=placed if placed.height else data.frame, metrics=[Metric(TEXT, undirected=True)]
    )
    data, all_axes = axes.make_axes(data, spec, Layout([], [], [along], along))
    axis = all_axes[along]
    files = dict(data.frame.group_by(axis.column).agg(pl.col(UPLOAD).unique().sort()).iter_rows())
    codes = range(len(axis.levels))
    values = [level or "" for level in axis.levels]
    found = sides(data.facts or [()] * len(data.files), [files[code] for code in codes], values)
    wanted = [name for name in _names(found) if _is_wanted(name, spec)]
    differing = _differing(wanted, [side for side in found if side.texts])
    shown = [name for name in differing if spec.only or not is_passing(name, found)]
    refuse_too_many(len(shown) * len(found))
    cells = [
        {dim_column(FACT): index, axis.column: code, TEXT: text}
        for index, name in enumerate(shown)
        for code, text in enumerate(_row(name, found))
        if text or (index == 0 and found[code].texts.keys().isdisjoint(shown))  # to keep its column
    ]
    all_axes = {FACT: Axis(FACT, FACT, dim_column(FACT), [*shown])} | all_axes
    schema = CELL_COLUMNS | {each.column: pl.UInt32() for each in all_axes.values()}
    frame = pl.DataFrame(cells, schema=schema).with_columns(
        pl.lit(0, pl.UInt32).alias(dim_column(METRIC)),
        id=pl.int_range(pl.len(), dtype=pl.UInt32),
        kind=pl.lit("value"),
    )
    counts = {"same": len(wanted) - len(differing), "passing": len(differing) - len(shown)}
    return Table(
        id=spec.id,
        title=spec.title,
        axes=all_axes,
        metrics=data.metrics,
        pairs=[],
        layout=layout,
        shown=["value"],
        style=Style(color="none"),
        cells=frame,
        warnings=data.warnings,
        facts_left_out=counts,
    )


def _names(found: Sequence[Side]) -> list[str]:
    """Return the facts' names: first those that every side states, since those were changed."""
    stating = [side for side in found if side.texts]
    names = {name for side in stating for name in side.texts}
    return sorted(
        names, key=lambda name: (any(name not in side.texts for side in stating), natural_key(name))
    )


def _is_wanted(name: str, spec: FactsBlock) -> bool:
    def matches(patterns: list[str]) -> bool:
        return any(fnmatchcase(name.lower(), each.lower().replace("[", "[[]")) for each in patterns)

    return (not spec.only or matches(spec.only)) and not matches(spec.excepted)


def _differing(names: list[str], found: Sequence[Side]) -> list[str]:
    unset = set[str]()
    for source in {frozenset(each.texts): each for side in found for each in side.sources}.values():
        for side in found:
            if source not in side.sources and (lacking := source.texts.keys() - side.texts.keys() - unset):
                unset |= lacking if side.would_state(source) else set()
    return [
        name
        for name in names
        if name in unset or len({frozenset(side.texts[name]) for side in found if name in side.texts}) > 1
    ]


def _row(name: str, found: Sequence[Side]) -> list[str]:
    """Return each side's cell. Of long lists, such as a CPU's flags, only the words that differ are left."""
    texts = [list(side.texts.get(name, {}).values()) for side in found]
    words = {text: _BETWEEN_WORDS.split(text) for own in texts for text in own}
    if len(words) > 1 and max(map(len, words)) > LONGEST_WHOLE:
        shared = set.intersection(*map(set, words.values()))
        brief = {text: _without(own, shared) for text, own in words.items()}
        texts = (
            [[brief[text] for text in own] for own in texts]
            if len({*brief.values()}) == len(brief)
            else texts
        )
    return list(map(_listed, texts))


def _without(words: list[str], shared: set[str]) -> str:
    stretches = groupby(words, key=shared.__contains__)
    return " ".join("…" if is_shared else " ".join(stretch) for is_shared, stretch in stretches)


def _listed(texts: list[str]) -> str:
    more = len(texts) - MOST_TEXTS
    shown = (text or "(empty)" for text in sorted(texts, key=natural_key)[:MOST_TEXTS])
    return " | ".join(shown) + (f" and {more:,} more" if more > 0 else "")
