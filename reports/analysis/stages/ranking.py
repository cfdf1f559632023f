"""`order: {system: best}` and `top`: a dimension's values in the order of their results."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from reports.analysis.data import MARKS, METRIC, Data, dim_columns
from reports.analysis.errors import BlockError
from reports.analysis.language.spec import Block, ChartBlock
from reports.analysis.layout import Layout, key_columns
from reports.analysis.ordering import RANKINGS
from reports.analysis.rankings import PLACE, Ranking, index_on
from reports.analysis.stages.compare import sign_at
from reports.analysis.table import Table
from results.formats.rows import dim_column

_ALL, _ROW = "all", "row"  # _ALL is a key that every cell shares, so that no list of keys is empty
_SCORE, _INCOMPLETE = "score", "incomplete"


def orders(data: Data, spec: Block, layout: Layout) -> dict[str, str]:
    """Return the dimensions that go by their results, each with its order."""
    wanted = {data.axis(name): order for name, order in spec.order.items() if order in RANKINGS}
    return {name: str(order) for name, order in wanted.items() if name in layout.placed and name != METRIC}


def tops(data: Data, spec: Block, layout: Layout) -> dict[str, int]:
    found = {}
    for written, count in spec.top.items():
        if written == METRIC:
            raise BlockError("`top` takes dimensions; choose metrics with `metrics`", "top", written)
        if (name := data.dimension(written, "top", written)) not in layout.placed:
            raise BlockError(f"`top` keeps values that are shown, and `{name}` is not placed", "top", written)
        found[name] = count
    return found


def refuse_undirected(data: Data, wanted: dict[str, str]) -> None:
    for name, order in wanted.items():
        if order in ("best", "worst") and not (metric := data.metrics[0]).sign:
            message = f"`{metric.name}` has no direction; give it `better`, or order by `lowest` or `highest`"
            raise BlockError(message, "order", name)


def overall_order(table: Table, spec: Block, name: str, order: str) -> list[int]:
    return _Ranker(table, spec, name, order).overall


def rankings(table: Table, spec: Block, wanted: dict[str, str], kept: dict[str, int]) -> list[Ranking]:
    return [
        _Ranker(table, spec, name, wanted.get(name, "")).ranking(kept.get(name))
        for name in table.layout.placed
        if name in wanted or name in kept
    ]


@dataclass(frozen=True)
class _Ranker:
    table: Table
    spec: Block
    name: str
    order: str

    def ranking(self, top: int | None) -> Ranking:
        layout, level = self.table.layout, dim_column(self.name)
        down = [*layout.facet, *layout.rows]
        within = down[: down.index(self.name)] if self.name in down and not self._is_a_chain else []
        group = [_ALL, *dim_columns(within)]
        ranked = self._ranked(within, self.overall)
        values = self._keyed(self.table.cells.filter(kind="value"))
        counts = values.group_by(group).agg(pl.col(level).n_unique())[level].sort()
        places = ranked.select(*group[1:], level, pl.int_range(pl.len()).over(group).alias(PLACE))
        return Ranking(
            self.name,
            self.order,
            top,
            within,
            places.to_dict(as_series=False) if within else {},
            self.overall,
            [counts[0], counts[-1]],
            has_incomplete=ranked[_INCOMPLETE].any(),
        )

    @cached_property
    def overall(self) -> list[int]:
        codes = list(range(len(self.table.axes[self.name].levels)))
        return list(dict.fromkeys([*self._ranked([], codes)[dim_column(self.name)], *codes]))

    @property
    def _is_a_chain(self) -> bool:
        """Return whether each value is compared with the one before, so that their order must stand."""
        return self.name == self.table.layout.along and self.table.base == "previous"

    def _ranked(self, within: list[str], ties: list[int]) -> pl.DataFrame:
        """Return each group's values in order: complete results, incomplete ones, and then none."""
        level, levels = dim_column(self.name), self.table.axes[self.name].levels
        keys = [_ALL, *dim_columns(within), level]
        present = self._keyed(self.table.cells).select(keys).drop_nulls(level).unique()
        if self.order and not self._is_a_chain:
            present = present.join(self._results(within), on=keys, how="left", nulls_equal=True)
        else:
            present = present.with_columns(pl.lit(0.0).alias(_SCORE), pl.lit(False).alias(_INCOMPLETE))
        is_unnamed = pl.col(level).is_in([code for code, text in enumerate(levels) if text is None])
        return present.sort(
            is_unnamed,
            pl.col(_SCORE).is_null(),
            pl.col(_INCOMPLETE).fill_null(True),
            -pl.col(_SCORE),
            pl.col(level).replace_strict(ties, range(len(ties)), return_dtype=pl.UInt32),
        )

    def _results(self, within: list[str]) -> pl.DataFrame:
        """Score each value by the block's summary where that has one for it, or else by its own cells."""
        table, summarised = self.table, self.table.layout.summarised
        own = self._scores(self._own_cells, within)
        if (summaries := self._summary_cells).is_empty():
            return own
        unfolded = [name for name in within if name not in summarised]
        # A summary covers the rows that all have, which may be the easy ones.
        lacks = self._scores(self._own_cells, unfolded).drop(_SCORE)
        scores = self._scores(summaries, within).join(
            lacks, on=[_ALL, *dim_columns(unfolded), table.axes[self.name].column], how="left"
        )
        is_incomplete = pl.col(_INCOMPLETE) | pl.col(f"{_INCOMPLETE}_right").fill_null(False)
        scores = scores.with_columns(is_incomplete).select(own.columns)
        if unfolded != within:
            return pl.concat([own, scores])
        return scores if scores[_SCORE].count() else own

    @property
    def _by_compared(self) -> bool:
        """Return whether ratios, differences or shares are ranked, and not values."""
        is_along = self.name == self.table.layout.along
        return self.table.is_relative and is_along == (self.table.neutral is None)

    @cached_property
    def _own_cells(self) -> pl.DataFrame:
        return self.table.cells.filter(
            pl.col("kind").is_in(["ratio", "share"] if self._by_compared else ["value"])
        )

    @cached_property
    def _summary_cells(self) -> pl.DataFrame:
        table = self.table
        cells = table.cells.filter(pl.col("kind") == "summary", table.is_compared == table.is_relative)
        if cells.is_empty() or self.name in table.layout.summarised:
            return cells.clear()
        cells = cells.filter(pl.col("stat") == pl.col("stat").first())
        bases = {pair.to for pair in table.pairs}
        if not table.is_relative or self._by_compared or bases == {None}:
            return cells
        if len(bases) != 1 or table.pairs[0].name:
            return cells.clear()
        # The baseline has no summary of its own.
        unchanged = pl.when(pl.col("value").is_not_null()).then(pl.lit(table.neutral, pl.Float64))
        return pl.concat([cells, cells.with_columns(of=pl.col("to"), value=unchanged)])

    def _keyed(self, cells: pl.DataFrame) -> pl.DataFrame:
        layout = self.table.layout
        return cells.select(
            pl.lit(0).alias(_ALL),
            *(index_on(name, layout.along) for name in layout.keys),
            "pair",
            pl.when(pl.col(MARKS).is_null()).then("value").alias("value"),
            (pl.col("value").is_not_null() | pl.col(MARKS).is_not_null()).alias("tried"),
        )

    def _parts(self, within: list[str]) -> list[str]:
        """Return the dimensions that add up to what is ranked: a stack's series, or a share's parts."""
        table, layout = self.table, self.table.layout
        parts = list(layout.cols) if isinstance(self.spec, ChartBlock) and self.spec.stack else []
        parts += [layout.along] if layout.along and table.is_relative and table.neutral is None else []
        parts += [METRIC] if METRIC in layout.summarised else []
        return [] if self.name in parts else [name for name in dict.fromkeys(parts) if name not in within]

    def _scores(self, cells: pl.DataFrame, within: list[str]) -> pl.DataFrame:
        """Return for each value a score, greater for an earlier place, and whether it lacks results."""
        layout, level, metric = self.table.layout, dim_column(self.name), dim_column(METRIC)
        group, parts, value = [_ALL, *dim_columns(within)], self._parts(within), pl.col("value")
        cells = self._keyed(cells).with_columns(pl.col(metric).fill_null(0).alias("own metric"))
        if METRIC not in (*within, *parts):
            cells = cells.filter(pl.col("own metric") == pl.col("own metric").min())
        rest = [
            name for name in key_columns(layout) if name not in (*group, level, metric, *dim_columns(parts))
        ]
        if parts:
            total = pl.when(~value.has_nulls()).then(value.sum())
            cells = cells.group_by(*group, level, *rest).agg(
                total, pl.col("own metric").min(), pl.col("tried").any()
            )
        elif self.name != layout.along:
            rest.append("pair")
        # What only describes a value, as a language does a framework, is no test that the others lack.
        count = cells.select(*group, level).n_unique()
        rest = [name for name in rest if cells.select(*group, level, name).n_unique() > count]
        cells = cells.with_columns(pl.struct(_ALL, *rest).hash().alias(_ROW))

        are_ratios = self._by_compared and self.table.neutral == 1
        has_logs = pl.lit(are_ratios) if self._by_compared else value.min().over(group) > 0
        has_logs &= self.spec.summary[:1] != ["sum"] and not self.table.is_difference
        cells = cells.with_columns(pl.when(has_logs).then(value.log()).otherwise(value))
        # No lack of other results makes a regression less bad, or a share smaller.
        if self._by_compared and (self.order == "worst" or self.table.neutral is None):
            score, is_incomplete = value.mean(), pl.lit(False)
        else:
            cells = _in_usual_rows(cells, group, level)
            is_incomplete = pl.col(_ROW).filter(value.is_not_null()).n_unique() < pl.col("rows").first()
            score = pl.when(is_incomplete).then(pl.col("lead").mean()).otherwise(value.mean())
        direction = sign_at("own metric", self.table.metrics).first().replace(0, None)
        sign = {"best": direction, "worst": -direction, "lowest": pl.lit(-1), "highest": pl.lit(1)}[
            self.order
        ]
        return cells.group_by(*group, level).agg(
            (score * sign).fill_nan(None).alias(_SCORE), is_incomplete.alias(_INCOMPLETE)
        )


def _in_usual_rows(cells: pl.DataFrame, group: list[str], level: str) -> pl.DataFrame:
    """Keep the rows that most values have, so that none gains or loses by a test that few have run.

    `lead` is how far a result is from the others in its row, which can rank those that lack some rows.
    """
    row, value = [*group, _ROW], pl.col("value")
    tried = pl.col(level).filter(pl.col("tried")).n_unique()
    is_usual = (2 * tried.over(row) > tried.over(group)) & (value.count().over(row) > 0)
    cells = cells.with_columns(is_usual.alias("usual"))
    return cells.filter(pl.col("usual") | ~pl.col("usual").any().over(group)).with_columns(
        pl.col(_ROW).n_unique().over(group).alias("rows"), (value - value.mean().over(row)).alias("lead")
    )
