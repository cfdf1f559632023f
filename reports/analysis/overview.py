"""Writes the report that a dataset has before anyone writes one."""

import re
from math import prod
from typing import Any

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, FILE_LINE, has_any
from reports.analysis.kinds import BUILD, LOAD, WORKLOAD
from reports.analysis.language.cures import yaml_line
from reports.analysis.language.markup import fenced
from reports.analysis.ordering import ordered, sizes
from reports.analysis.repeats.file_groups import Files
from reports.analysis.repeats.second_rows import with_conflicting_lines
from reports.analysis.stages.select import is_result, with_file_names
from results.formats.combine import Dataset
from results.formats.rows import SAMPLE, TIME, Metric, dim_column, metric_column

MOST_METRICS = 6
MOST_CHARTS = 2
MOST_COLUMNS = 24
MOST_BARS = 60
MOST_PANELS = 12
MOST_SERIES = 12
MONITORED = ("us", "cs", "r/s", "w/s")  # of vmstat's and iostat's many columns, those to chart first
FAMILY = "family"  # the reader's name for the groups between separator lines
OLD_AND_NEW, BUILDS, FILES, SETTINGS, LOADS, NEVER = range(6)  # what to compare along, best first
_PART_OF_A_RUN = re.compile(r"^(?:direction|phase|rw|user|thread|title)$")
_BASELINE = re.compile(
    r"(?<![a-z])(?:base|baseline|old|before|control|stock|main|master|default|off|disabled|no)(?![a-z])", re.I
)


def overview_source(name: str, dataset: Dataset) -> str:
    parts = [f"---\n{_yaml({'title': f'Overview of {name}'})}---"]
    frame, files = with_file_names(dataset), Files(dataset)
    summaries, samples = frame.filter(is_result(dataset)), frame.filter(SAMPLE)
    if dataset.frame.is_empty():
        parts.append("This dataset has no results.")
    if not summaries.is_empty():
        parts += _Overview(name, dataset, files, summaries).sections()
    if not samples.is_empty():
        parts += _Overview(name, dataset, files, samples).over_time()
    return "\n\n".join(parts) + "\n"


class _Overview:
    def __init__(
        self, name: str, dataset: Dataset, files: Files, frame: pl.DataFrame, *wanted: Metric
    ) -> None:
        self._apart = files.apart(frame, wanted or dataset.shape.metrics)
        if self._apart == FILE_GROUP:
            frame = files.with_groups(frame)
        self._name, self._dataset, self._files, self._frame = name, dataset, files, frame
        names = [*dataset.shape.dimensions, *filter(None, [self._apart])]
        self._counts = counts = {each: frame[dim_column(each)].n_unique() for each in names}
        present = [
            each for each in counts if each not in dataset.shape.repeats and frame[dim_column(each)].count()
        ]
        self._counted: dict[frozenset[str], int] = {}
        varying = [each for each in present if counts[each] > 1]
        self._varying = sorted(varying, key=lambda each: not WORKLOAD.search(each))
        self._constant = [each for each in present if counts[each] == 1]
        metrics = [metric for metric in dataset.shape.metrics if frame[metric_column(metric.name)].count()]
        self._metrics = sorted(metrics, key=lambda metric: metric.better == "none")

    def sections(self) -> list[str]:
        # With nothing to compare, a table for each metric would be a page of lone numbers.
        count = MOST_METRICS if self._along() else MOST_CHARTS if self._varying else 1
        parts = []
        for index, metric in enumerate(self._metrics[:count]):
            own = self._rows_with(metric)
            with_chart = index == 0 or (index < MOST_CHARTS and metric.better != "none")
            parts += [f"## {_prose(metric.name)}", *own._blocks(metric, with_chart)]
        if others := self._metrics[count:]:
            keys = {"metrics": [metric.name for metric in others], **self._rows_with(*others)._together()}
            parts += ["## Other metrics", self._fence("table", "other-metrics", keys)]
        return [*parts, *self._conflicts()]

    def _together(self) -> dict[str, Any]:
        """Return the keys of a table of several metrics. It has ratios too, or `check` would skip them."""
        if (along := self._along()) is None:
            rows, cols = (self._varying, ["metric"]) if self._varying else (["metric"], [])
            return {"rows": rows, "cols": cols}
        rest = [name for name in self._varying if name != along]
        compare = self._compare(along, rest)
        if "within" in compare or self._counts[along] > MOST_COLUMNS:
            rest.append(along)
        return {"compare": compare, "rows": ["metric", *rest]}

    def _compare(self, along: str, rest: list[str]) -> dict[str, Any]:
        if FAMILY in rest and self._combinations([FAMILY, along]) == self._counts[along]:
            return {"along": along, "within": FAMILY}
        return {"along": along, "base": self._base(along)}

    def _conflicts(self) -> list[str]:
        if with_conflicting_lines(self._frame, self._dataset.shape) is self._frame:
            return []
        files = [FILE] if len(self._dataset.files) > 1 else []
        rows = [*dict.fromkeys([*files, *self._varying]), FILE_LINE]
        keys = {"where": {FILE_LINE: {"not": None}}, "rows": rows, "cols": ["metric"]}
        return ["## Rows with one key", self._fence("table", "rows-with-one-key", keys)]

    def over_time(self) -> list[str]:
        rest = [name for name in self._varying if name != TIME]
        keys = {"metrics": [metric.name for metric in self._metrics], "rows": ["metric", *rest], "cols": []}
        parts = ["## Over time"]
        moving = [each for each in self._metrics if self._frame[metric_column(each.name)].std()]
        for metric in sorted(moving, key=lambda each: each.name not in MONITORED)[:MOST_CHARTS]:
            own = self._rows_with(metric)
            series = [name for name in own._varying if name != TIME]
            if own._combinations(series) <= MOST_SERIES:
                chart = {"type": "line", "x": TIME, "y": metric.name, "series": series}
                parts.append(self._fence("chart", f"{self._block_id(metric)}-over-time", chart))
        reduced = {"title": "Median of the samples", "reduce": {"over": TIME, "stat": "median"}}
        return [*parts, self._fence("table", "sample-medians", reduced | keys)]

    def _rows_with(self, *metrics: Metric) -> "_Overview":
        if not any(self._frame[metric_column(metric.name)].has_nulls() for metric in metrics):
            return self
        frame = self._frame.filter(has_any(metrics))
        return _Overview(self._name, self._dataset, self._files, frame, *metrics)

    def _blocks(self, metric: Metric, with_chart: bool) -> list[str]:
        along = self._along()
        rest = [name for name in self._varying if name != along]
        scale = next((name for name in rest if LOAD.search(name) and self._is_numeric(name)), None)
        compare = self._compare(along, rest) if along else {}
        table: dict[str, Any]
        if along is None:
            table, chart = {"rows": rest or self._constant[:1]}, self._plain_chart(rest)
        elif "within" in compare or not rest:
            table, chart = {"compare": compare, "rows": [*rest, along]}, self._plain_chart([*rest, along])
        else:
            table = {"compare": compare, **self._layout(along, rest, scale)}
            chart = self._compared_chart(along, rest, scale, {"compare": compare})
        # A summary runs only over the dataset's own dimensions.
        if "summary" in chart and self._apart in rest:
            placed = {"facet": [self._apart]} if chart["x"] != [self._apart] else {}
            chart = chart | placed if self._counts[self._apart] <= MOST_PANELS else {}
        blocks = [self._fence("table", self._block_id(metric), {"metrics": [metric.name], **table})]
        if with_chart and chart:
            blocks.append(
                self._fence("chart", f"{self._block_id(metric)}-chart", {"y": metric.name, **chart})
            )
        return blocks

    def _layout(self, along: str, rest: list[str], scale: str | None) -> dict[str, Any]:
        if self._counts[along] > MOST_COLUMNS:
            return {"rows": [*rest, along]}
        if scale and len(rest) > 1 and self._counts[scale] * (2 * self._counts[along] - 1) <= MOST_COLUMNS:
            rows = [name for name in rest if name != scale]
            return {"rows": rows, "cols": [along, scale], "summary": ["geomean"]}
        return {"rows": rest, "summary": ["geomean"]}

    def _plain_chart(self, names: list[str]) -> dict[str, Any]:
        """Return a chart's keys, or none for a lone value or more labels than a reader can take in."""
        for x in names:
            series = [name for name in names if name != x]
            is_scale = (
                self._is_numeric(x) and self._counts[x] > 2 and not self._frame[dim_column(x)].has_nulls()
            )
            if is_scale and self._combinations(series) <= MOST_SERIES:
                return {"type": "line", "x": x, "series": series}
        return {"type": "bar", "x": names} if 1 < self._combinations(names) <= MOST_BARS else {}

    def _compared_chart(
        self, along: str, rest: list[str], scale: str | None, compared: dict[str, Any]
    ) -> dict[str, Any]:
        others = [name for name in rest if name != scale]
        if self._counts[along] > MOST_SERIES:
            return {"type": "line", **compared, "x": along, "summary": ["geomean"]}
        if scale and self._combinations(others) <= MOST_PANELS:
            return {"type": "line", "x": scale, "series": along, "facet": others}
        if scale and self._combinations(others) <= MOST_BARS and self._counts[scale] <= MOST_PANELS:
            return {"type": "bar", **compared, "x": others, "facet": [scale]}
        if self._combinations(rest) <= MOST_BARS:
            return {"type": "bar", **compared, "x": rest}
        few = [name for name in rest if self._counts[name] <= MOST_BARS][:1]
        return {"type": "bar", **compared, "x": few or along, "summary": ["geomean"]}

    def _along(self) -> str | None:
        """Return the dimension most like "the builds being compared", among those whose values share rows."""
        ranks = {name: self._rank(name) for name in self._varying}
        for name in sorted(ranks, key=lambda name: (ranks[name], self._counts[name])):
            others = [each for each in self._varying if each != name]
            shares_rows = self._combinations([*others, name]) > self._combinations(others)
            if (
                ranks[name] < NEVER
                and shares_rows
                and self._frame[dim_column(name)].drop_nulls().n_unique() > 1
            ):
                return name
        return None

    def _rank(self, name: str) -> int:
        if name == self._apart:
            labels = self._frame[dim_column(name)].unique()
            if len(labels) > MOST_SERIES:
                return SETTINGS
            return OLD_AND_NEW if len({bool(_BASELINE.search(label)) for label in labels}) > 1 else FILES
        if BUILD.search(name):
            return BUILDS
        if _PART_OF_A_RUN.search(name):
            return NEVER
        if name == "test" and "title" in self._varying:
            return SETTINGS  # the blocks' titles name the workloads, and their rows what ran them
        if self._is_numeric(name):
            return LOADS if LOAD.search(name) else NEVER
        return NEVER if WORKLOAD.search(name) else SETTINGS

    def _base(self, along: str) -> str:
        levels = [
            level for level in ordered(along, self._frame[dim_column(along)], None) if level is not None
        ]
        return next((level for level in levels if _BASELINE.search(level)), "first")

    def _combinations(self, names: list[str]) -> int:
        if len(names) <= 1:
            return prod(self._counts[name] for name in names)
        if (key := frozenset(names)) not in self._counted:
            self._counted[key] = self._frame.select(dim_column(name) for name in names).n_unique()
        return self._counted[key]

    def _is_numeric(self, name: str) -> bool:
        return sizes(self._frame[dim_column(name)].drop_nulls().unique()) is not None

    def _block_id(self, metric: Metric) -> str:
        """Make an id from the metric's name, so that comments stay with it as metrics come and go."""
        slugs = [re.sub(r"[^A-Za-z0-9_]+", "_", each.name)[:50] for each in self._dataset.shape.metrics]
        index = self._dataset.shape.metrics.index(metric)
        return slugs[index] if slugs.index(slugs[index]) == index else f"{slugs[index]}-{index}"

    def _fence(self, kind: str, block_id: str, keys: dict[str, Any]) -> str:
        return fenced(kind, _yaml({"id": block_id, "from": self._name, **keys}))


def _yaml(keys: dict[str, Any]) -> str:
    return "".join(f"{yaml_line(key, value)}\n" for key, value in keys.items())


def _prose(text: str) -> str:
    return re.sub(r"([^\w\s]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
