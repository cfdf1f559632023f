"""Puts an overview's sections together."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from reports.analysis.about_files import CORRECT
from reports.analysis.compute import compute
from reports.analysis.data import FILE, FILE_LINE, METRIC
from reports.analysis.language.document import parse
from reports.analysis.language.markup import fenced
from reports.analysis.overview import blocks
from reports.analysis.overview.answer import always_failed, answer
from reports.analysis.overview.design import Design
from reports.analysis.overview.experiment import Experiment
from reports.analysis.overview.folder import Folder
from reports.analysis.overview.markdown import Blocks, Keys, as_yaml, code, listed, prose, slug
from reports.analysis.overview.metrics import MONITORED, leading
from reports.analysis.overview.recent_runs import RecentRuns
from reports.analysis.repeats.second_rows import with_conflicting_lines
from reports.analysis.table import Table
from results.formats.combine import Dataset
from results.formats.rows import Metric, dim_column, metric_column
from results.formats.text import counted

LONGEST_LIST = 80  # characters
_READING = ("from", "paths", "split", "repeats", "reduce", "derive", "order", "compare", "changes", "rename")


def overview_source(name: str, dataset: Dataset) -> str:
    """Return the overview as a comparison, even of a history."""
    return Overview(name, dataset, compares=True).source


class Overview:
    """A dataset's report: its `source`, and the `tables` that were computed to write it."""

    def __init__(
        self,
        name: str,
        dataset: Dataset,
        *,
        links: tuple[str, str] | None = None,
        front: Keys | None = None,
        main_branch: str = "",
        compares: bool = False,
    ) -> None:
        """`links` lead to the form for `paths` and to the editor, and `front` is more front matter."""
        self._name, self.dataset, self._links, self._blocks = name, dataset, links, Blocks()
        self._base: str | None = None  # of the headline
        self.tables: dict[str, Table] = {}
        front = {"title": f"Overview of {name}", **(front or {})}
        head = f"---\n{as_yaml(front)}---"
        if not compares and (history := RecentRuns.of(dataset, main_branch)):
            parts = list(history.parts(name, self._blocks))
            self._compute([head, next(part for part in parts if part.lstrip("`").startswith("table\n"))])
        elif self._folder.shown:
            parts = self._parts(head)
            if controls := blocks.controls(self._folder.shown[0].design()):
                head = f"---\n{as_yaml(front | {'controls': controls})}---"
        else:
            parts = ["This dataset has no results."]
        self.source = "\n\n".join([head, *filter(None, parts)]) + "\n"

    @cached_property
    def _folder(self) -> Folder:
        return Folder(self.dataset)

    def _compute(self, parts: list[str]) -> None:
        self.tables = self._tables_of(parts)

    def _tables_of(self, parts: list[str]) -> dict[str, Table]:
        return compute(parse("\n\n".join(parts)), {self._name: self.dataset}).tables

    def _parts(self, head: str) -> list[str]:
        main, *others = self._folder.shown
        sections = self._sections(main, "")
        first = next(sections)
        self._compute([head, *first])
        tables = list(self.tables.values())
        if (
            tables
            and (axis := tables[0].along)
            and tables[0].pairs
            and (to := tables[0].pairs[0].to) is not None
        ):
            self._base = axis.levels[to]
            first += self._leaderboard(main, tables[0].metrics[0])
        rest = [
            *sections,
            *(section for each in others for section in self._sections(each, " in other files")),
        ]
        return [
            " ".join([answer(tables, main.design(), len(main.failed)), *always_failed(self.dataset)]),
            *first,
            self._understanding(main),
            *self._facts(main, head),
            *(part for each in rest for part in each),
        ]

    def _sections(self, experiment: Experiment, label: str) -> Iterator[list[str]]:
        """Yield each section's heading and blocks. Only the main experiment has no `label`."""
        if experiment.files.are_samples:
            yield self._samples(experiment, label)
            return
        design = experiment.design()
        # With nothing to compare, a table for each metric would be a page of lone numbers.
        count = 1 if label or not design.varying else None if design.comparison.along else 2
        metrics = leading(experiment.metrics, experiment.dataset.frame)[:count]
        for metric in metrics:
            own = experiment.design(metric)
            keys = {**self._reading(experiment, own), "metrics": [metric.name]}
            table = blocks.table(own)
            parts = [f"## {prose(metric.name)}{label}"]
            parts.append(self._blocks.add("table", slug(metric), keys | table))
            is_first = metric is metrics[0] and not label
            charts = [blocks.chart(own)] if is_first else []
            if is_first and "show" in table and "summary" not in charts[0]:
                summary = blocks.summary_chart(own)
                charts.append(summary and {"hidden": True, **summary})
            if is_first and own.over:
                charts.append(blocks.over_time(own))
            for chart in filter(None, charts):
                parts.append(self._blocks.add("chart", f"{slug(metric)}-chart", keys | chart))
            yield parts
        if others := [metric for metric in experiment.metrics if metric not in metrics]:
            heading = f"## Other metrics{label}"
            yield [heading, self._together(experiment, others, "other-metrics")]
        yield from self._conflicts(experiment)

    def _facts(self, main: Experiment, head: str) -> list[str]:
        """Return a section on the facts that differ between what is compared, if any do."""
        design = main.design()
        if design.comparison.along in (None, METRIC) or not any(self.dataset.facts):
            return []
        reading = self._reading(main, design)
        keys = {key: reading[key] for key in ("from", "paths", "split", "rename") if reading.get(key)}
        keys["along"] = design.comparison.along
        if order := {name: each for name, each in reading.get("order", {}).items() if isinstance(each, list)}:
            keys["order"] = order
        block = fenced("facts", as_yaml({"id": "what-differed", **keys}))
        tables = {name: each for name, each in self._tables_of([head, block]).items() if each.cells.height}
        self.tables |= tables
        return ["## What else differed", block] if tables else []

    def _leaderboard(self, experiment: Experiment, metric: Metric) -> list[str]:
        design = experiment.design(metric)
        if design.over or not (chart := blocks.leaderboard(design)):
            return []
        compare = blocks.against(design.comparison.along or "", self._base)
        keys = {**self._reading(experiment, design), "metrics": [metric.name], "compare": compare, **chart}
        return [self._blocks.add("chart", f"{slug(metric)}-ranking", keys)]

    def _samples(self, experiment: Experiment, label: str) -> list[str]:
        frame = experiment.dataset.frame
        moving = [each for each in experiment.metrics if frame[metric_column(each.name)].std()]
        moving = [each for each in moving if each.name in MONITORED] or moving or experiment.metrics
        is_monitor = not any(
            each.files.files == experiment.files.files
            for each in self._folder.shown
            if each is not experiment
        )
        design = experiment.design(moving[0])
        parts = [f"## {prose(experiment.files.format)} over time" if label and is_monitor else "## Over time"]
        where, chart = _busy(design, moving), blocks.over_time(design)
        # Monitors that ran at only one of the loads must say which.
        fixed = [name for name in self._folder.shown[0].design().comparison.rest if name in design.constant]
        if is_monitor or not chart:
            keys = {"title": "Median of the samples", **where, "facet": fixed}
            parts.append(self._together(experiment, moving[: len(MONITORED)], "sample-medians", keys))
        if chart:
            keys = {**self._reading(experiment, design), **where, "metrics": [moving[0].name], **chart}
            keys["facet"] = [*keys["facet"], *fixed]
            parts.append(self._blocks.add("chart", f"{slug(moving[0])}-over-time", keys))
        return parts

    def _together(
        self, experiment: Experiment, metrics: list[Metric], name: str, more: Keys | None = None
    ) -> str:
        design = experiment.design(*metrics)
        keys = {**self._reading(experiment, design), "metrics": [metric.name for metric in metrics]}
        return self._blocks.add("table", name, keys | blocks.together(design, metrics) | (more or {}))

    def _conflicts(self, experiment: Experiment) -> list[list[str]]:
        dataset = experiment.dataset
        if with_conflicting_lines(dataset.frame, dataset.shape) is dataset.frame:
            return []
        files = [FILE] if len(dataset.files) > 1 else []
        rows = [*dict.fromkeys([*files, *experiment.design(*experiment.metrics).varying]), FILE_LINE]
        keys = {"where": {FILE_LINE: {"not": None}}, "rows": rows, "cols": ["metric"]}
        keys = {"from": self._name, **experiment.keys, **keys}
        return [["## Rows with one key", self._blocks.add("table", "rows-with-one-key", keys)]]

    def _understanding(self, main: Experiment) -> str:
        """Say in one line what was guessed."""
        folder, comparison, said = self._folder, main.design().comparison, []
        if main.paths:
            said.append(f"Files' names are read as {' or '.join(map(code, main.paths))}.")
        said += [f"Names in {code(name)} are read as {code(texts[0])}." for name, texts in main.split.items()]
        if comparison.pooled:
            said.append(f"Rows that differ only in {listed([*map(code, comparison.pooled)])} are repeats.")
        if comparison.incidental:
            said.append(f"The runs also differ in {listed([*map(code, comparison.incidental)])}.")
        if len(folder.dataset.files) > 1 and (failed := main.failed):
            said.append(f"Runs failed in {self._files(failed)}.")
        if folder.derived:
            said.append(f"Left out, as copies or ratios of other files: {self._files(folder.derived)}.")
        if folder.unshown:
            said.append(f"Not shown, as of another shape: {self._files(folder.unshown)}.")
        if self._links and (said or len(main.names) > 1):
            said = said or ["No dimension is guessed from the files' names."]
            paths_form, editor = self._links
            said.append(f"[{CORRECT}]({editor if main.split and not main.paths else paths_form})")
        return " ".join(said)

    def _files(self, indexes: list[int]) -> str:
        names = [code(each.removeprefix("/")) for each in self._folder.covering(indexes)]
        if len(", ".join(names)) > LONGEST_LIST:
            return f"{counted(len(indexes), 'file')}, such as {min(names, key=len)}"
        return ", ".join(names) + (f" ({counted(len(indexes), 'file')})" if len(indexes) > len(names) else "")

    def _reading(self, experiment: Experiment, design: Design) -> Keys:
        keys = {"from": self._name, **experiment.keys, **blocks.shared(design)}
        along, is_open = (
            design.comparison.along or "",
            "order" in keys or experiment is not self._folder.shown[0],
        )
        if is_open and "base" in keys.get("compare", {}) and self._base in design.values(along).to_list():
            keys["compare"] = blocks.against(along, self._base)  # so that every table has one baseline
        return {key: keys[key] for key in _READING if key in keys}


def _busy(design: Design, metrics: list[Metric]) -> Keys:
    """Return a `where` that leaves out the devices which did nothing, if there are any."""
    if "device" not in design.varying:
        return {}
    load = pl.sum_horizontal(pl.col(metric_column(metric.name)).mean() for metric in metrics)
    loads = design.rows.group_by(dim_column("device"), maintain_order=True).agg(load=load)
    busy = loads.filter(pl.col("load") > 0.01 * pl.col("load").max())[dim_column("device")].to_list()
    return {"where": {"device": busy}} if 0 < len(busy) < loads.height else {}
