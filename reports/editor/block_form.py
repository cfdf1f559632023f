"""The form that writes a `table` or `chart` block for someone who does not know the language."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import polars as pl
import yaml
from django.http import QueryDict

from reports.analysis.data import FILE, FILE_GROUP, METRIC, is_result
from reports.analysis.language.document import parse
from reports.analysis.language.markup import fenced
from reports.analysis.language.spec import Block
from reports.analysis.ordering import ordered
from reports.analysis.overview import overview_source
from reports.analysis.repeats.file_groups import Files
from reports.analysis.stages.names import with_parts
from reports.analysis.stages.select import with_file_names
from results.formats.combine import Dataset
from results.formats.rows import SAMPLE, TIME, UNNAMED_METRIC, dim_column, metric_column

MOST_BASELINES = 500
KINDS = {"table": "Table", "bar": "Bar chart", "line": "Line chart"}
TABLE_PLACES = {"rows": "Rows", "cols": "Columns", "facet": "A panel each", "": "Not shown"}
CHART_PLACES = TABLE_PLACES | {"rows": "The x axis", "cols": "A colour each"}
RULES = {"first": "The first", "previous": "The one before each", "best": "The best of each row"}
NAMED = "="  # before a value among the baselines, which may itself be called `best`


@dataclass
class BlockForm:
    """The form's choices. Each is the one given if that still makes sense, and otherwise a guess."""

    name: str
    stored: Dataset
    given: QueryDict

    @cached_property
    def dataset(self) -> Dataset:
        """Return the rows with the dimensions that the overview finds in names, if they have the metrics."""
        rows, _ = with_parts(self.stored, self._suggested.paths, self._suggested.split)
        return rows if all(rows.frame[metric_column(name)].count() for name in self.metrics) else self.stored

    @property
    def kind(self) -> str:
        return self._choice("kind", KINDS, "table")

    @property
    def place_names(self) -> dict[str, str]:
        return TABLE_PLACES if self.kind == "table" else CHART_PLACES

    @cached_property
    def dimensions(self) -> list[str]:
        own = list(self.dataset.shape.key_dimensions.values())
        files = [FILE, *filter(None, [self._apart])] if len(self.dataset.files) > 1 else []
        return list(dict.fromkeys([*own, *files]))

    @cached_property
    def metrics(self) -> list[str]:
        known = [metric.name for metric in self.stored.shape.metrics]
        chosen = [name for name in known if name in self.given.getlist("metrics") and self._is_answered]
        return (
            chosen
            or [name for name in (*self._suggested.metrics, UNNAMED_METRIC, *known) if name in known][:1]
        )

    @cached_property
    def along(self) -> str:
        suggested = self._suggested.compare.along if self._suggested.compare else ""
        suggested = suggested if suggested in self.dimensions else ""
        return self._choice("along", ["", *self.dimensions], suggested) if self._is_answered else suggested

    @cached_property
    def baselines(self) -> dict[str, str]:
        if not self.along:
            return {}
        levels = ordered(self.along, self._frame[dim_column(self.along)], None)[:MOST_BASELINES]
        return {NAMED + level: level for level in levels if level is not None} | RULES

    @property
    def base(self) -> str:
        suggested = f"{NAMED}{self._suggested.compare.base}" if self._suggested.compare else ""
        fallback = suggested if suggested in self.baselines else next(iter(self.baselines), "")
        return self._choice("base", self.baselines, fallback)

    @cached_property
    def places(self) -> dict[str, str]:
        names = [*self.dimensions, *([METRIC] if len(self.metrics) > 1 else [])]
        # Another comparison wants another layout.
        is_kept = self._is_answered and self.given.get("shown_along") == self.along
        given = {name: self.given.get(f"place.{name}") if is_kept else None for name in names}
        return {
            name: place if place is not None and place in TABLE_PLACES else self._usual_place(name)
            for name, place in given.items()
        }

    def markdown(self) -> str:
        is_table = self.kind == "table"
        keys: dict[str, Any] = {"id": self._free_id()}
        if title := " ".join(self.given.get("title", "").split()):
            keys["title"] = title
        keys["from"] = self.name
        if self.dataset is not self.stored:
            keys |= self._suggested.model_dump(include={"paths", "split"}, exclude_defaults=True)
        keys |= {"metrics": self.metrics} if is_table else {"type": self.kind, "y": self.metrics}
        if self.along:
            keys["compare"] = {"along": self.along, "base": self._written_base()}
        written = ("facet", "rows", "cols") if is_table else ("facet", "x", "series")
        for place, key in zip(("facet", "rows", "cols"), written, strict=True):
            names = [name for name, chosen in self.places.items() if chosen == place]
            if names or place == "rows":
                keys[key] = names
        text = yaml.safe_dump(keys, default_flow_style=None, sort_keys=False, allow_unicode=True, width=10**9)
        return fenced("table" if is_table else "chart", text)

    @property
    def _is_answered(self) -> bool:
        """Return whether what was given is about this dataset."""
        return self.given.get("shown_dataset") == self.name

    @cached_property
    def _files(self) -> Files:
        return Files(self.dataset)

    @cached_property
    def _frame(self) -> pl.DataFrame:
        frame = with_file_names(self.dataset)
        return self._files.with_groups(frame) if self._apart == FILE_GROUP else frame

    @cached_property
    def _apart(self) -> str | None:
        return self._files.apart(self.dataset.frame, self.dataset.shape.metrics)

    @cached_property
    def _suggested(self) -> Block:
        blocks = parse(overview_source(self.name, self.stored)).blocks.values()
        return next((block.spec for block in blocks), Block())

    def _choice(self, field: str, choices: Any, otherwise: str) -> str:
        given = self.given.get(field)
        return given if given is not None and given in choices else otherwise

    def _usual_place(self, name: str) -> str:
        if name in (self.along, METRIC):
            return "cols"
        if name not in self.dataset.shape.dimensions:
            return "rows" if name == self._apart and self.along not in (FILE, FILE_GROUP) else ""
        rows = self._frame.filter(is_result(self.dataset))
        if rows.is_empty():  # a monitor's log, whose samples a block reads only if it names `time`
            rows = self._frame.filter(SAMPLE)
            if name == TIME:
                return "rows"
        return "rows" if rows[dim_column(name)].n_unique() > 1 else ""

    def _written_base(self) -> str | dict[str, str]:
        value = self.base.removeprefix(NAMED)
        return {"value": value} if self.base.startswith(NAMED) and value in RULES else value

    def _free_id(self) -> str:
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", "_".join(self.metrics[:1]))[:50] or "results"
        stem += "" if self.kind == "table" else "-chart"
        taken = set(re.findall(r"\bid:[ \t'\"]*([\w.-]+)", self.given.get("source", "")))
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return next(name for name in names if name not in taken)
