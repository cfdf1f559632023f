"""Finds the rows that `reduce` would fold from fewer parts than the rows they are set against."""

from functools import cached_property

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, METRIC, Data, describe_row, dim_columns, has_any
from reports.analysis.kinds import BUILD, WORKLOAD
from reports.analysis.language.spec import Block
from reports.analysis.ordering import are_dates, are_versions, sizes
from reports.analysis.stages.derive import inputs
from results.formats.duplicates import hashed
from results.formats.rows import TIME, Metric, dim_column, metric_column, name_key

MOST_SETTINGS = 30  # more numbers than this are samples, such as those of requests
_GROUP, _PART, _PEERS, _SIDES, _COUNT, _ALL = "group", "part", "peers", "sides", "count", "all"


class Parts:
    def __init__(self, data: Data, spec: Block, over: list[str], kept: list[str], group: list[str]) -> None:
        """Take rows that are folded into one where they agree in `group`, which has the dimensions `kept`."""
        self._data, self._spec, self._over, self._kept, self._group = data, spec, over, kept, group
        self.warnings: list[str] = []

    def gaps(self, metric: Metric, stat: str) -> pl.Series | None:
        """Say for each row why its group has no value. A sum needs every row; the others, every setting."""
        is_sum = stat == "sum"
        if stat == "n" or not (is_sum or self._settings) or self._data.frame.is_empty():
            return None
        value = self._data.frame[metric_column(metric.name)]
        if not value.has_nulls() and self._is_full_grid:
            return None
        rows = (self._rows_of_sums if is_sum else self._rows_of_others).with_columns(value=value)
        parts = rows.drop_nulls("value").group_by(_GROUP, _PART, _PEERS, _SIDES).len()
        groups = parts.filter(self._lacks(parts, is_sum=is_sum))[_GROUP]
        if is_sum:
            # An empty cell is a missing part, unless that part has other metrics and never this one.
            is_part = rows[_PART].is_in(parts[_PART].implode()) & bool(self._settings)
            is_blank = ~self._data.frame.select(has_any(self._data.metrics)).to_series()
            groups = pl.concat([groups, rows.filter(value.is_null() & (is_part | is_blank))[_GROUP]])
        lacking = rows[_GROUP].is_in(groups.implode()) & value.is_not_null()
        if not lacking.any():
            return None
        if not self.warnings and metric in inputs(self._data, self._spec):
            self.warnings.append(self._warning(metric, stat, rows, lacking.arg_true()[0]))
        return pl.select(pl.when(lacking).then(pl.lit(f"the {stat} lacks a part"))).to_series()

    def _lacks(self, parts: pl.DataFrame, *, is_sum: bool) -> pl.Series:
        parts = parts.with_columns(
            (pl.col("len").sum() if is_sum else pl.len()).over(_GROUP).alias(_COUNT),
            pl.col(_PART).bitwise_xor().over(_GROUP).alias(_ALL),
        )
        count = pl.col(_COUNT)
        # Parts may be named anew on each side, as hosts are. Where one is shared, all must be.
        lacks = (count < count.max().over(_SIDES)) | (count < count.max().over(_PEERS, _PART))
        lacks |= pl.col(_ALL).n_unique().over(_PEERS, _PART, _COUNT) > 1
        if not is_sum and set(self._over) <= {*self._settings, *self._data.repeats}:
            lacks |= pl.col("len").n_unique().over(_GROUP) > 1  # a part with fewer repeats would weigh less
        return parts.select(lacks).to_series()

    def _warning(self, metric: Metric, stat: str, rows: pl.DataFrame, index: int) -> str:
        frame, own = self._data.frame, rows.row(index, named=True)
        present = rows.filter(pl.col(_GROUP) == own[_GROUP]).drop_nulls("value")[_PART]
        absent = ((rows[_PEERS] == own[_PEERS]) & ~rows[_PART].is_in(present.implode())).arg_true()
        part = describe_row(frame.row(absent[0], named=True), self._settings) if len(absent) else "a row"
        return (
            f"`reduce`: at {describe_row(frame.row(index, named=True), self._kept)}, the {stat} of "
            f"`{metric.name}` lacks {part}, so it has no value; leave that part out with `where`, "
            "or add `partial: true` to fold whichever parts there are"
        )

    @cached_property
    def _settings(self) -> list[str]:
        """Return the folded dimensions whose every value counts, unlike times and repeats."""
        names = (name for name in self._over if name not in (TIME, FILE, FILE_GROUP, *self._data.repeats))
        return [name for name in names if not self._are_samples(name)]

    @cached_property
    def _hashes(self) -> pl.DataFrame:
        frame = self._data.frame
        return pl.DataFrame(
            {_GROUP: hashed(frame, self._group), _PART: hashed(frame, dim_columns(self._settings))}
        )

    @cached_property
    def _is_full_grid(self) -> bool:
        """Return whether every group has every part once, as is usual."""
        groups, parts = self._hashes.get_columns()
        return groups.n_unique() * parts.n_unique() == len(groups) == (groups ^ parts).n_unique()

    @cached_property
    def _rows_of_sums(self) -> pl.DataFrame:
        return self._rows([name for name in self._kept if self._is_quantity(name)])

    @cached_property
    def _rows_of_others(self) -> pl.DataFrame:
        return self._rows([name for name in self._kept if self._is_quantity(name) or WORKLOAD.search(name)])

    def _rows(self, free: list[str]) -> pl.DataFrame:
        """Add each row's peers and sides.

        With nothing compared, each value of `free` may have its own parts.
        """
        frame, compare = self._data.frame, self._spec.compare
        sides, peers = self._kept, free
        if compare and compare.display != "share" and compare.along != METRIC:
            sides = peers = [
                name
                for name in self._kept
                if name_key(name) != name_key(compare.along) or self._counts_parts(name)
            ]
        return self._hashes.with_columns(
            hashed(frame, dim_columns(peers)).alias(_PEERS), hashed(frame, dim_columns(sides)).alias(_SIDES)
        )

    def _counts_parts(self, name: str) -> bool:
        """Return whether a dimension counts the parts, as `clients` does where `client` is folded."""
        counts = self._data.frame.group_by(dim_column(name), *{*self._group} - {dim_column(name)}).len()
        most = counts.group_by(dim_column(name)).agg(pl.col("len").max().cast(pl.String))
        return not BUILD.search(name) and most[dim_column(name)].eq_missing(most["len"]).all()

    def _are_samples(self, name: str) -> bool:
        distinct = self._distinct(name)
        is_long = len(distinct) > MOST_SETTINGS and not (WORKLOAD.search(name) or BUILD.search(name))
        return are_dates(distinct) or (is_long and sizes(distinct) is not None)

    def _is_quantity(self, name: str) -> bool:
        return sizes(distinct := self._distinct(name)) is not None and not are_versions(name, distinct)

    def _distinct(self, name: str) -> pl.Series:
        return self._data.frame[dim_column(name)].drop_nulls().unique()
