"""A table under one view, with each part that a page needs worked out once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reports.analysis.rebase import baseline_axis, baselines
from reports.analysis.table import Axis, Table
from reports.render.table import caption
from reports.render.table.charts import Charts
from reports.render.table.grid import Grid
from reports.render.table.view import View, can_transpose, show_choices


@dataclass(frozen=True)
class Presentation:
    given: Table  # all that the reader may have
    view: View

    @cached_property
    def table(self) -> Table:
        return self.view.numbers(self.given)

    @cached_property
    def grid(self) -> Grid:
        return self.view.grid(self.table)

    @cached_property
    def charts(self) -> Charts:
        return Charts(self.table)

    @cached_property
    def baseline_axis(self) -> Axis | None:
        return baseline_axis(self.given)

    @cached_property
    def baselines(self) -> dict[int, str]:
        axis = self.baseline_axis
        return {code: axis.label_of(code) or "" for code in baselines(self.given)} if axis else {}

    @cached_property
    def words(self) -> dict[str, Any]:
        table = self.table
        return {
            "caption": caption.caption(table),
            "tally": caption.tally(table),
            "findings": caption.findings(table),
        }

    @cached_property
    def choices(self) -> dict[str, Any]:
        return {
            "show_choices": show_choices(self.table),
            "can_transpose": bool(self.view.transpose) or can_transpose(self.table),
        }
