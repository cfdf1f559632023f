"""A table under one view, with each part that a page or an export needs worked out once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from reports.analysis.rebase import baseline_axis, baselines
from reports.analysis.table import Axis, Table
from reports.render.table import caption
from reports.render.table.charts import Charts
from reports.render.table.grid import PLACE, Grid
from reports.render.table.narrowing import with_marked_summaries
from reports.render.table.rearranging import can_transpose, sorted_by
from reports.render.table.view import View, has_intervals, show_choices

LONGEST_QUOTE = 80
TEXT_BYTES = 48  # of a cell, for the pointers to its texts, which polars does not count
GRID_BYTES = 28  # of a cell, for its place in a grid
OF_ALL_ROWS = "Verdicts and summaries are those of all the rows."


@dataclass(frozen=True)
class Presentation:
    given: Table  # all that the reader may have
    asked: View

    @cached_property
    def table(self) -> Table:
        """Return the view's numbers, with all the rows."""
        return self.asked.numbers(self.given)

    @cached_property
    def viewed(self) -> Table:
        """Return the table as it is on screen."""
        return self._sorted or self._marked

    @cached_property
    def charted(self) -> Table:
        """Return what a chart draws. Only its table can be transposed or sorted."""
        view = self.asked
        return replace(view, transpose="").narrowed(self.table) if view.transpose else self._narrowed

    @property
    def listed(self) -> Table:
        """Return the cells on screen for a list of them, in which a transposed summary is still one."""
        ids = self.viewed.cells.select(
            pl.col("id").sort_by(PLACE, maintain_order=True) if self._sorted else "id"
        )
        cells = ids.join(self.table.cells, on="id", maintain_order="left")
        return replace(self.table, cells=cells)

    @property
    def size(self) -> float:
        """Estimate the memory that it takes beside `given`: the cells that it has copied, and their order."""
        given, shown = self.given, self._narrowed.shown_cells
        frames = {id(each): each for each in (self.table.cells, self._narrowed.cells, shown)}
        copies = [
            each for each in frames.values() if each is not given.cells and each is not given.shown_cells
        ]
        copies += [shown] if given.chart else []
        return (
            sum(each.estimated_size() + TEXT_BYTES * each.height for each in copies)
            + GRID_BYTES * self.viewed.shown_cells.height
        )

    @cached_property
    def _narrowed(self) -> Table:
        return self.asked.narrowed(self.table)

    @cached_property
    def _marked(self) -> Table:
        return with_marked_summaries(self._narrowed, self.table)

    @cached_property
    def _sorted(self) -> Table | None:
        view = self.asked
        return sorted_by(self._marked, view.sort, descending=bool(view.descending)) if view.sort else None

    @cached_property
    def view(self) -> View:
        """Return what was asked, less what the table cannot do. Controls show this."""
        asked, table = self.asked, self.table
        base = asked.base_index(self.given)
        is_sorted = self._sorted is not None or self.viewed.shown_cells.is_empty()
        return replace(
            asked,
            base="" if base is None else self.baselines[base],
            show=asked.show if asked.show and asked.show in show_choices(table) else "",
            intervals=asked.intervals if table.style.intervals != self.given.style.intervals else "",
            changed=asked.changed if table.pairs else "",
            transpose=asked.transpose if self._narrowed.layout != table.layout else "",
            sort=asked.sort if is_sorted else "",
            descending=asked.descending if asked.sort and is_sorted else "",
        )

    @cached_property
    def lacking(self) -> list[str]:
        """Return a sentence for each thing that was asked for and is not there."""
        sentences = {
            "base": "There is no baseline {}, so this is against the report’s own.",
            "show": "This cannot be shown as {}.",
            "changed": "Nothing is compared here, so all the rows are shown.",
            "transpose": "This cannot be transposed.",
            "sort": "There is no column {} to sort by.",
        }
        return [
            sentence.format(in_quotes(asked))
            for name, sentence in sentences.items()
            if (asked := getattr(self.asked, name)) and not getattr(self.view, name)
        ]

    @cached_property
    def narrowing(self) -> list[str]:
        """Return a phrase for each way in which rows are left out."""
        view = self.view
        return [
            *(f"only {name} {', '.join(values)}" for name, values in view.only),
            *(["only what changed"] if view.changed else []),
            *([f"filtered by {in_quotes(view.filter)}"] if view.filter.strip() else []),
        ]

    @cached_property
    def description(self) -> str:
        """Return the view in words, for where no control shows it. Empty if it is the report's own."""
        view = self.view
        phrases = {
            f"against {view.base}": view.base,
            f"as {view.show}": view.show,
            f"{'with' if self.table.style.intervals else 'without'} intervals": view.intervals,
            "transposed": view.transpose and not self.table.chart,
            f"sorted by {view.sort}{', descending' if view.descending else ''}": view.sort
            and not self.table.chart,
        }
        said = [*(phrase for phrase, applies in phrases.items() if applies), *self.narrowing]
        remarks = [of_all_rows(self.viewed) if self.narrowing else "", *self.lacking]
        sentences = [f"A reader’s view: {'; '.join(said)}." if said else "", *remarks]
        return " ".join(filter(None, sentences)).removesuffix(".")

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.viewed)

    @cached_property
    def charts(self) -> Charts:
        return Charts(self.charted)

    @cached_property
    def baseline_axis(self) -> Axis | None:
        return baseline_axis(self.given)

    @cached_property
    def baselines(self) -> dict[int, str]:
        axis = self.baseline_axis
        return {code: axis.label_of(code) or "" for code in baselines(self.given)} if axis else {}

    @cached_property
    def words(self) -> dict[str, Any]:
        table, narrowing = self.viewed, "; ".join(self.narrowing)
        return {
            "caption": caption.caption(table),
            "tally": caption.tally(table),
            "findings": caption.findings(table),
            "narrowing": narrowing and f"{narrowing}. {of_all_rows(table)}",
            "lacking": self.lacking,
        }

    @cached_property
    def choices(self) -> dict[str, Any]:
        return {
            "show_choices": show_choices(self.table),
            "has_intervals": has_intervals(self.table),
            "report_has_intervals": self.given.style.intervals,
            "can_transpose": bool(self.view.transpose) or can_transpose(self.viewed),
        }


def of_all_rows(table: Table) -> str:
    """Return the warning that a narrowed table needs, if it shows anything that rests on the other rows."""
    cells = table.shown_cells
    return (
        OF_ALL_ROWS if (cells["verdict"] != "single-run").any() or (cells["kind"] == "summary").any() else ""
    )


def in_quotes(text: str) -> str:
    """Quote some of a link's own text."""
    return f"“{text[:LONGEST_QUOTE]}{'…' * (len(text) > LONGEST_QUOTE)}”"
