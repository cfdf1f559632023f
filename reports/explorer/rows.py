"""The rows that a question is about, before its filters: their metrics, their dimensions, and a guess."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

import polars as pl

from reports.analysis.data import METRIC, Data, has_any
from reports.analysis.language.expression import names_in
from reports.analysis.language.spec import TableBlock
from reports.analysis.layout import Layout, all_names
from reports.analysis.overview.markdown import Keys
from reports.analysis.overview.metrics import by_interest
from reports.analysis.stages.axes import make_axes
from reports.analysis.stages.buckets import bucket_sizes
from reports.analysis.stages.select import Source
from reports.explorer.advice import OF_FILES, Notice, UnanswerableError
from reports.explorer.choices import Choices
from reports.explorer.readings import Reading
from results.formats.problems import quoted
from results.formats.rows import TIME, Metric, dim_column, name_key

_BUCKETS = re.compile(r"(?i)bucket|^(?:bin|le|up.?to|upper(?:.?bound)?)$")


class Rows:
    def __init__(
        self, dataset: str, source: Source, reading: Reading, every: Sequence[Reading], choices: Choices
    ) -> None:
        self.dataset, self.source, self.reading, self._choices = dataset, source, reading, choices
        self._blocks = [*reading.blocks, *(block for each in every for block in each.blocks)]
        self.derived: Keys = reading.keys.get("derive", {})
        self.data = self._read({}, ())
        self.metrics = self._chosen_metrics()

    def _chosen_metrics(self) -> list[Metric]:
        """Return those that are ticked. With none, the first stands in, so that the form keeps its fields."""
        frame, renamed = self.data.frame, [each["expr"] for each in self.derived.values()]
        present = [each for each in self.data.metrics if frame.select(has_any([each]).any()).item()]
        known = {
            name: Metric(name, each.get("unit"), each.get("better", "none"))
            for name, each in self.derived.items()
        }
        known |= {
            each.name: each for each in [*by_interest(present, frame), *present] if each.name not in renamed
        }
        if not known:
            raise UnanswerableError("These files have no results.")
        guessed = (
            name for block in self.reading.blocks for name in block.get("metrics", []) if name in known
        )
        names = list(dict.fromkeys([*guessed, *known]))
        given = self._choices.given
        if absent := [name for name in given.get("metric", []) if name and name not in known]:
            self._choices.notices.append(Notice(f"These rows have no {quoted(absent)}."))
            given["metric"] = [name for name in given["metric"] if name in known] or names[:1]
        ticked = self._choices.many("metric", "Metrics", {name: name for name in names}, names[:1])
        return [known[name] for name in ticked or names[:1]]

    def narrowed(self, keys: Keys, named: Collection[str]) -> pl.DataFrame:
        """Return the rows with the chosen metrics that `where` and `last` leave."""
        data = self._read(keys, named) if keys or OF_FILES & {*named} else self.data
        inputs = (
            names_in(self.derived[each.name]["expr"]) if each.name in self.derived else [each.name]
            for each in self.metrics
        )
        wanted = {name_key(name) for names in inputs for name in names}
        return data.frame.filter(has_any(each for each in data.metrics if name_key(each.name) in wanted))

    def _read(self, keys: Keys, named: Collection[str]) -> Data:
        spec = TableBlock.model_validate({"from": self.dataset, **self.reading.keys, **keys})
        names = all_names(spec) | (OF_FILES & {*named}) | ({TIME} if self.reading.is_samples else set())
        return self.source.with_parts(spec, names).rows(spec, names)

    @cached_property
    def guess(self) -> Keys:
        """Return the keys of the first of the overview's blocks whose dimensions these rows have."""
        frame = self.narrowed({}, ())
        known = {*(name for name in self.data.nameable if frame[dim_column(name)].count()), *OF_FILES, METRIC}
        return next((block for block in self._blocks if known >= {*placed_in(block)}), {})

    @cached_property
    def dimensions(self) -> dict[str, pl.Series]:
        """Return the distinct values of each dimension that gets fields, outermost first."""
        given = self._choices.given
        wanted = {name.partition(".")[2] for name, values in given.items() if any(values)}
        wanted |= {*placed_in(self.guess), *given.get("compare", []), *given.get("rank", [])}
        names = [
            *self.data.dimensions,
            *self.data.repeats,
            *(name for name in self.data.implicit if name in wanted),
        ]
        frame = self.narrowed({}, names)
        found = {name: frame[dim_column(name)].unique(maintain_order=True) for name in names}
        shown = [
            name for name, values in found.items() if len(values) > 1 or (name in wanted and values.count())
        ]
        return {name: found[name] for name in [*placed_in(self.guess), *shown] if name in shown}

    @property
    def clock(self) -> str:
        """Return the dimension along which the rows are samples, if they are."""
        folded = [name for step in self.guess.get("reduce", []) for name in step["over"]]
        names = (
            [name for name in self.dimensions if name_key(name) == TIME]
            if self.reading.is_samples
            else folded
        )
        return next((name for name in names if name in self.dimensions), "")

    @property
    def buckets(self) -> list[str]:
        """Return the dimensions whose names and values are those of a histogram's buckets."""
        named = (name for name in self.dimensions if _BUCKETS.search(name))
        return [name for name in named if bucket_sizes(self.dimensions[name].to_list())[0] is not None]

    def first(self, name: str) -> str:
        """Return the value that `base: first` takes while no row is filtered out."""
        order = self.guess.get("order", {}).get(name)
        spec = TableBlock(order={name: order} if isinstance(order, list) else {})
        _, axes = make_axes(self._read({}, [name]), spec, Layout([], [], [name], along=name))
        present = set(self.dimensions[name].drop_nulls())
        return next((level for level in axes[name].levels if level and level in present), "")

    def labels(self, name: str) -> dict[str, str]:
        labels = self.guess.get("rename", {}).get(name)
        return labels if isinstance(labels, dict) else {}


def placed_in(block: Keys) -> list[str]:
    names = [name for key in ("facet", "rows", "x", "cols", "series") for name in block.get(key) or []]
    return [*names, *([block["compare"]["along"]] if "compare" in block else [])]
