"""Rows that a column marks as warm-up. They are stored, and a block leaves them out unless it asks."""

import re

import polars as pl

from results.formats.problems import Problem
from results.formats.rows import LINE, Rows, dim_column
from results.formats.text import counted
from results.formats.values.name_kinds import Kind, name_kind
from results.formats.values.names import words

_FLAG = re.compile(r"(?:is |was |in )?warm ?up(?: run| iteration| phase| round)?")
_STAGE = re.compile(r"(?:\w+ )?(?:phase|stage|type|kind|mode|period|step|pass)")
_WARMUP = r"(?i)^warm(?:ing)?[ _-]?up(?:[ _#-]{0,2}[0-9]+)?$"
_YES = ["true", "yes", "y", "t", "1"]


def is_warmup_flag(name: str) -> bool:
    return bool(_FLAG.fullmatch(" ".join(words(name.rpartition(".")[2]))))


def may_mark_warmups(name: str) -> bool:
    return (
        is_warmup_flag(name)
        or name_kind(name) is Kind.REPEAT
        or bool(_STAGE.fullmatch(" ".join(words(name))))
    )


def says_warmup(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_WARMUP).fill_null(False)


def warmups(frame: pl.DataFrame, name: str, files: pl.Expr) -> pl.Series | None:
    """Return the rows that this dimension marks, if any. Where a file has no others, it is a setting."""
    is_flag, cells = is_warmup_flag(name), pl.col(dim_column(name))
    if not may_mark_warmups(name):
        return None
    distinct = frame[dim_column(name)].drop_nulls().unique()
    lowered = distinct.str.to_lowercase()
    marks = distinct.filter(says_warmup(distinct) | (lowered.is_in(_YES) & is_flag))
    if marks.is_empty():
        return None
    is_marked = cells.is_in(marks.implode()).fill_null(False)
    is_setting = is_marked.all()
    if is_flag:  # 0, 1 and 5 are numbers of warm-ups
        is_setting |= (cells.str.contains("^[0-9]+$") & ~cells.is_in(["0", "1"])).any()
    found = frame.select(is_marked & ~is_setting.over(files)).to_series()
    return found if found.any() else None


def warmup_warnings(rows: Rows) -> list[Problem]:
    return [
        Problem(
            f"`{name}` marks {counted(int(found.sum()), 'row')} as warm-up, "
            f"which a block leaves out unless its `where` names `{name}`",
            rows.frame[LINE].filter(found)[0],
            name,
        )
        for name in rows.dimensions
        if (found := warmups(rows.frame, name, pl.lit(0))) is not None
    ]
