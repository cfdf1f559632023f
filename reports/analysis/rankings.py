"""The order in which a table shows a ranked dimension, and which of its values `top` keeps."""

from dataclasses import dataclass

import polars as pl

from results.formats.rows import dim_column

PLACE = "place"


@dataclass(frozen=True)
class Ranking:
    name: str
    order: str  # one of ordering.RANKINGS, or "" where `top` cuts another order
    top: int | None
    within: list[str]  # the panels and outer labels that each have an order of their own
    places: dict[str, list[int | None]]  # columns: the indexes on those axes and on its own, and PLACE
    overall: list[int]  # the order where `places` has none
    counts: list[int]  # the fewest and the most values that were ranked together
    has_incomplete: bool = False  # some values come last for what they lack
    is_of_other_ratios: bool = False  # a reader has since chosen another baseline

    @property
    def cuts(self) -> bool:
        return self.top is not None and self.counts[-1] > self.top

    def places_of(self, cells: pl.DataFrame, along: str | None, *, overall: bool = False) -> pl.Series:
        """Return each cell's place, from 0. It is null for a summary that folds the dimension."""
        keys = cells.select(index_on(name, along) for name in (*self.within, self.name))
        places = keys[dim_column(self.name)].replace_strict(
            self.overall, range(len(self.overall)), default=None, return_dtype=pl.UInt32
        )
        if overall or not self.within:
            return places
        known = pl.DataFrame(self.places, schema=dict.fromkeys(self.places, pl.UInt32))
        found = keys.join(known, on=keys.columns, how="left", nulls_equal=True, maintain_order="left")
        return found[PLACE].fill_null(places)


def index_on(name: str, along: str | None) -> pl.Expr:
    """Return a cell's index on an axis. On the compared one, a ratio stands with its numerator."""
    return pl.coalesce(dim_column(name), "of") if name == along else pl.col(dim_column(name))
