"""The first table of the overview that a dataset would have. Nothing is stored."""

from dataclasses import replace

from reports.analysis.overview import Overview
from reports.pages.page import unsaved_figure
from results.formats.combine import Dataset

NAME = "preview"


def first_table(dataset: Dataset) -> str:
    """Return the table's HTML, or nothing if the overview opens with none."""
    tables = Overview(NAME, dataset).tables.values()
    if (first := next((table for table in tables if not table.chart), None)) is None:
        return ""
    return unsaved_figure(replace(first, warnings=[]))
