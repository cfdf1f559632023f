"""Which rows are repeats of one another, and so may be averaged."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, FILE_LINE, METRIC, Data, describe_row, dim_columns
from reports.analysis.errors import NotRepeatsError, likely_typos
from reports.analysis.language.cures import split_or_pool
from reports.analysis.language.spec import Block
from reports.analysis.layout import Layout, folded_names, key_columns, must_match, placed_names
from reports.analysis.ordering import are_dates
from reports.analysis.repeats.file_groups import CELL, ROW, Files, are_apart, differing
from reports.analysis.repeats.second_rows import with_conflict_gaps
from reports.analysis.run_axes import moving_with
from results.formats.combine import UPLOAD
from results.formats.duplicates import hashed
from results.formats.problems import quoted
from results.formats.rows import STATED, TIME, Metric, dim_column, metric_column, name_key
from results.formats.values.name_kinds import DATE_WORDS

_ONE_CELL = "one cell"


def settle_repeats(data: Data, spec: Block, files: Files, metrics: Sequence[Metric]) -> Data:
    """Apply `repeats`, and make sure that rows which nothing tells apart are repeats.

    It comes before every stage that pools rows. `metrics` are those that the block reads.
    """
    pooled, folded = {name_key(name) for name in spec.repeats}, folded_names(spec)
    moving = {name_key(name) for name in moving_with(placed_names(spec), data.frame, data.dimensions)}
    unplaced = pooled | (moving - folded)
    data = replace(
        data.warned(
            *(
                f"`repeats`: {typo}"
                for typo in likely_typos("dimension", pooled, map(name_key, data.nameable))
            )
        ),
        dimensions=[name for name in data.dimensions if name_key(name) not in unplaced],
        repeats=[*data.repeats, *(name for name in data.dimensions if name_key(name) in unplaced)],
    )
    apart = placed_names(spec) | folded
    keys = [name for name in data.nameable if name in data.dimensions or name_key(name) in apart]
    keys = [
        name
        for name in keys
        if not (name_key(name) in folded and len(data.files) > 1 and _is_clock(data, name))
    ]
    unlike = files.unlike(data.frame, keys, data.repeats, metrics, pooled)
    if not unlike.is_empty() and (twins := _twins(data, keys, unlike)):
        data = data.with_frame(data.frame.filter(~pl.col(UPLOAD).is_in(twins)))
        data = data.warned(f"`{data.files[twins[0]]}` has the same rows as another file, and counts once")
        unlike = files.unlike(data.frame, keys, data.repeats, metrics, pooled)
    if not unlike.is_empty():
        raise _unlike_files(data, spec, files, unlike)
    return data if FILE_LINE in apart | pooled else with_conflict_gaps(data, spec, metrics)


def _twins(data: Data, keys: list[str], unlike: pl.DataFrame) -> list[int]:
    """Return the files that say just what an earlier one does. Whatever they are, the cells are the same."""
    rows = data.frame.filter(pl.col(UPLOAD).is_in(unlike[UPLOAD].implode()))
    columns = [
        *dim_columns(keys),
        *dim_columns(data.repeats),
        *(metric_column(m.name) for m in data.metrics),
        STATED,
    ]
    rows = rows.select(UPLOAD, hashed(rows, columns).alias(ROW))
    contents = rows.group_by(UPLOAD, maintain_order=True).agg(pl.col(ROW).sort())
    return contents.filter(~pl.col(ROW).is_first_distinct())[UPLOAD].to_list()


def _is_clock(data: Data, name: str) -> bool:
    """Return whether files each hold a series of these times, which then tell no two files apart."""
    distinct = data.frame.select(UPLOAD, dim_column(name)).drop_nulls().unique()
    is_time = name_key(name) == TIME or name_key(name) in DATE_WORDS or are_dates(distinct[dim_column(name)])
    return is_time and distinct[UPLOAD].is_duplicated().any()


def _unlike_files(data: Data, spec: Block, files: Files, unlike: pl.DataFrame) -> NotRepeatsError:
    first = unlike.filter(pl.col(CELL) == pl.col(CELL).first()).unique(
        UPLOAD, keep="first", maintain_order=True
    )
    stated = unlike.group_by(CELL, maintain_order=True).agg(pl.col(STATED).drop_nulls().unique().sort())
    differences = list(
        dict.fromkeys(
            name
            for texts in stated[STATED].unique(maintain_order=True)
            for own in differing(texts.to_list())
            for name in own
        )
    )
    apart = files.telling(unlike, data.frame[UPLOAD])
    if (spec.join or spec.hidden) and are_apart(unlike, files.groups):
        apart = FILE_GROUP  # blocks can be joined on it
    pooled = (
        []
        if {FILE, FILE_GROUP} & {*map(name_key, spec.repeats)}
        else [FILE if FILE in data.implicit else FILE_GROUP]
    )
    cause = f"state different {quoted(differences)}" if differences else "nothing says that they are repeats"
    message = (
        f"{quoted(data.files[index] for index in first[UPLOAD])} each have "
        f"{describe_row(data.frame.row(first[ROW][0], named=True), data.dimensions)}, and {cause}. "
        + split_or_pool(spec, apart, [*pooled, *differences])
    )
    return NotRepeatsError(message, apart, [*pooled, *differences], "from")


def refuse_unlike_rows(data: Data, spec: Block, layout: Layout, own: Sequence[str]) -> Data:
    """Refuse a cell whose rows differ in more than being repeats, or a ratio of unlike work.

    `own` are the dimensions that the block makes, which need no warning.
    """
    frame = data.frame.with_columns(pl.lit(0).alias(_ONE_CELL))
    cell = [_ONE_CELL, *key_columns(layout, without=METRIC)]
    along = dim_column(layout.along) if layout.along and layout.along != METRIC else None
    aliases: dict[str, str] = {}
    for name in data.dimensions:
        column = dim_column(name)
        if name in layout.keys or frame[column].n_unique() == 1:
            continue
        values = _values_in_one_group(frame, cell, column)
        fault = f"rows of one cell differ in `{name}` ({quoted(values)}), so they are not repeats"
        if not values and along:
            values = _values_in_one_group(frame, [each for each in cell if each != along], column)
            fault = f"`{name}` changes with `{layout.along}`: {quoted(values)}"
            is_alias = layout.along in (FILE, FILE_GROUP) or not must_match(name, layout.along or "")
            if values and is_alias and not _values_in_one_group(frame, [along], column):
                aliases |= {} if name in own or frame[column].equals(frame[along]) else {name: fault}
                continue
        if values:
            cures = f"{split_or_pool(spec, name, [name])}; or use `where` or `reduce`"
            raise NotRepeatsError(f"{fault}. {cures}", name, [name])
    return data.warned(
        *(aliases.values() if len(aliases) < 2 else [f"{quoted(aliases)} change with `{layout.along}`"])
    )


def _values_in_one_group(frame: pl.DataFrame, keys: list[str], column: str) -> list[str | None]:
    groups = frame.group_by(keys, maintain_order=True).agg(pl.col(column).unique(maintain_order=True))
    mixed = groups[column].filter(groups[column].list.len() > 1)
    return mixed[0].to_list() if mixed.len() else []
