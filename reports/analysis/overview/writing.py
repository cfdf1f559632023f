"""Puts an overview's text together."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from reports.analysis.compute import compute
from reports.analysis.data import FILE, FILE_LINE
from reports.analysis.language.cures import yaml_line
from reports.analysis.language.document import parse
from reports.analysis.language.markup import fenced
from reports.analysis.overview import blocks, file_sets, patterns
from reports.analysis.overview.answer import answer, code
from reports.analysis.overview.blocks import Keys
from reports.analysis.overview.derived import derived_files
from reports.analysis.overview.design import NEVER, Design
from reports.analysis.overview.experiment import Experiment
from reports.analysis.overview.metrics import MONITORED, leading, standing
from reports.analysis.repeats.second_rows import with_conflicting_lines
from results.formats.combine import Dataset
from results.formats.rows import Metric, dim_column, metric_column
from results.formats.text import counted

MOST_SETS = 4  # of results, and of samples, that are shown
MOST_TRIED = 12  # sets, the largest first
MOST_NAMED = 3
_READING = ("from", "paths", "split", "repeats", "reduce", "derive", "order", "compare", "rename")
_UNSET: Keys = {"compare": None, "repeats": [], "reduce": [], "metrics": []}
_UNSET_IN_TABLES: Keys = {"summary": [], "show": ["values", "ratios"], "rows": None, "cols": None}


def overview_source(name: str, dataset: Dataset, *, link: str = "", front: Keys | None = None) -> str:
    """Return the report. `link` is where its reader can correct the names, and `front` is front matter."""
    head = f"---\n{_yaml({'title': f'Overview of {name}', **(front or {})})}---"
    parts = _Writer(name, _Folder(dataset), link).parts() or ["This dataset has no results."]
    return "\n\n".join([head, *filter(None, parts)]) + "\n"


def guessed_paths(dataset: Dataset) -> list[str]:
    """Return the overview's patterns as one list for all files, the most particular first."""
    folder = _Folder(dataset)
    found = sorted(dict.fromkeys(text for each in folder.shown for text in each.paths), key=len, reverse=True)
    return [*patterns.leaving_out(folder.covering(folder.derived)), *found] if found else []


class _Folder:
    """A dataset's files: which are derived, and which of the rest are worth showing."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        sets = file_sets.by_format(dataset)
        self.derived = derived_files(dataset, sets)
        kept = (replace(each, files=tuple(i for i in each.files if i not in self.derived)) for each in sets)
        self._sets = file_sets.for_tables((each for each in kept if each.files), dataset.files)

    @cached_property
    def shown(self) -> list[Experiment]:
        """Return the main experiment, other results, and then samples."""
        results = [each for each in self._sets if not each.are_samples][:MOST_TRIED]
        samples = [each for each in self._sets if each.are_samples][:MOST_SETS]
        found = sorted((Experiment(self.dataset, each) for each in results or samples[:1]), key=_interest)
        if not found:
            return []
        main, *others = found
        others = [Experiment(self.dataset, each.files, main) if main.paths else each for each in others]
        others = [each for each in others if len(others) < 3 or _is_telling(each)][: MOST_SETS - 1]
        return [
            main,
            *others,
            *(Experiment(self.dataset, each, main) for each in samples if each != main.files),
        ]

    @property
    def unshown(self) -> list[int]:
        shown = {index for each in self.shown for index in each.files.files}
        return sorted({index for each in self._sets for index in each.files} - shown)

    def covering(self, indexes: list[int]) -> list[str]:
        names = dict.fromkeys(self.dataset.files[index] for index in indexes)
        return patterns.covering(list(names), [name for name in self.dataset.files if name not in names])


def _is_telling(experiment: Experiment) -> bool:
    return bool(experiment.design().comparison.along and experiment.metrics[0].sign)


def _interest(experiment: Experiment) -> tuple[Any, ...]:
    """Sort first what compares rivals, in many files, on a metric that has a direction."""
    design, headline = experiment.design(), experiment.metrics[0]
    along = design.comparison.along
    size = len(experiment.files.files).bit_length() // 2
    rank = design.rank(along) if along else NEVER
    return (
        rank == NEVER,
        not experiment.files.is_of_a_tool,
        -size,
        standing(headline),
        len(experiment.metrics),
    )


class _Writer:
    def __init__(self, name: str, folder: _Folder, link: str) -> None:
        self._name, self._folder, self._link = name, folder, link
        self._written: dict[str, Keys] = {}
        self._ranking: dict[str, list[str]] = {}  # of the rivals, by the headline

    def parts(self) -> list[str]:
        if not self._folder.shown:
            return []
        main, *others = self._folder.shown
        sections = self._sections(main, "")
        first = next(sections)
        tables = list(compute(parse("\n\n".join(first)), {self._name: self._folder.dataset}).tables.values())
        if tables and main.design().is_ranked and (axis := tables[0].along):
            self._ranking = {axis.name: [level for level in axis.levels if level is not None]}
        rest = [part for section in sections for part in section]
        for each in others:
            each.metrics = [
                metric for metric in each.metrics if not _restates(each, metric, main)
            ] or each.metrics
            rest += [part for section in self._sections(each, self._label(each)) for part in section]
        return [answer(tables, main.design().is_ranked), *first, self._understanding(main), *rest]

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
            parts = [f"## {_prose(metric.name)}{label and ' in ' + label}"]
            parts.append(self._block("table", name := self._fresh(_slug(metric)), keys | table))
            is_first = metric is metrics[0] and not label
            charts = [blocks.chart(own)] if is_first else []
            if is_first and "show" in table and "summary" not in charts[0]:
                charts.insert(0, blocks.summary_chart(own))
            if is_first and own.over:
                charts.append(blocks.over_time(own))
            for chart in filter(None, charts):
                parts.append(self._block("chart", f"{name}-chart", keys | chart))
            yield parts
        if others := [metric for metric in experiment.metrics if metric not in metrics]:
            heading = f"## Other metrics{label and ' in ' + label}"
            yield [heading, self._together(experiment, others, "other-metrics")]
        yield from self._conflicts(experiment)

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
        parts = [
            f"## {_prose(experiment.files.format)} over time" if label and is_monitor else "## Over time"
        ]
        where = _busy(design, moving)
        if is_monitor or not blocks.over_time(design):
            keys = {"title": "Median of the samples", **where}
            parts.append(self._together(experiment, moving[: len(MONITORED)], "sample-medians", keys))
        if chart := blocks.over_time(design):
            keys = {**self._reading(experiment, design), **where, "metrics": [moving[0].name], **chart}
            parts.append(self._block("chart", f"{_slug(moving[0])}-over-time", keys))
        return parts

    def _together(
        self, experiment: Experiment, metrics: list[Metric], name: str, more: Keys | None = None
    ) -> str:
        design = experiment.design(*metrics)
        keys = {**self._reading(experiment, design), "metrics": [metric.name for metric in metrics]}
        return self._block("table", name, keys | blocks.together(design, metrics) | (more or {}))

    def _conflicts(self, experiment: Experiment) -> list[list[str]]:
        dataset = experiment.dataset
        if with_conflicting_lines(dataset.frame, dataset.shape) is dataset.frame:
            return []
        files = [FILE] if len(dataset.files) > 1 else []
        rows = [*dict.fromkeys([*files, *experiment.design(*experiment.metrics).varying]), FILE_LINE]
        keys = {"where": {FILE_LINE: {"not": None}}, "rows": rows, "cols": ["metric"]}
        keys = {"from": self._name, **experiment.keys, **keys}
        return [["## Rows with one key", self._block("table", "rows-with-one-key", keys)]]

    def _understanding(self, main: Experiment) -> str:
        """Say in one line what was guessed."""
        folder, comparison, said = self._folder, main.design().comparison, []
        if main.paths:
            said.append(f"Files' names are read as {' or '.join(map(code, main.paths))}.")
        said += [f"Names in {code(name)} are read as {code(texts[0])}." for name, texts in main.split.items()]
        if comparison.pooled:
            said.append(f"Rows that differ only in {' and '.join(map(code, comparison.pooled))} are repeats.")
        if comparison.incidental:
            said.append(f"The runs also differ in {', '.join(map(code, comparison.incidental))}.")
        if folder.derived:
            said.append(f"Left out, as copies or ratios of other files: {self._files(folder.derived)}.")
        if folder.unshown:
            said.append(f"Not shown, as of another shape: {self._files(folder.unshown)}.")
        if self._link and (main.paths or main.design().apart):
            said.append(f"[Correct the names]({self._link})")
        return " ".join(said)

    def _files(self, indexes: list[int]) -> str:
        names = [each.removeprefix("/") for each in self._folder.covering(indexes)]
        listed = ", ".join(map(code, names[:MOST_NAMED])) + (" and others" if names[MOST_NAMED:] else "")
        return (
            listed
            if len(indexes) == len(names) <= MOST_NAMED
            else f"{listed} ({counted(len(indexes), 'file')})"
        )

    def _label(self, experiment: Experiment) -> str:
        [first, *others] = self._folder.covering(list(experiment.files.files))
        return code(first.removeprefix("/")) + (" and others" if others else "")

    def _reading(self, experiment: Experiment, design: Design) -> Keys:
        keys = {"from": self._name, **experiment.keys, **blocks.shared(design)}
        along = design.comparison.along or ""
        if (
            "order" in keys
            and (leader := self._ranking.get(along, [None])[0]) in design.values(along).to_list()
        ):
            keys["compare"] = blocks.against(along, leader)  # so that every table has one baseline
        return {key: keys[key] for key in _READING if key in keys}

    def _fresh(self, name: str) -> str:
        names = (name if number == 1 else f"{name}-{number}" for number in range(1, len(self._written) + 2))
        return next(each for each in names if each not in self._written)

    def _block(self, kind: str, name: str, keys: Keys) -> str:
        """Write a block, as `use` and what differs where an earlier one reads the same rows."""
        name = self._fresh(name)
        keys = {
            key: value
            for key, value in keys.items()
            if value is not None and (value or key in ("rows", "cols", "series"))
        }
        self._written[name] = keys
        for parent, inherited in list(self._written.items())[:-1]:
            is_alike = all(
                inherited.get(key) == keys.get(key) for key in ("paths", "split", "derive", "where")
            )
            is_alike &= all(
                inherited.get(key, {}).keys() <= keys.get(key, {}).keys() for key in ("order", "rename")
            )
            if is_alike and "type" not in inherited and inherited.keys() & {"paths", "split", "compare"}:
                unset = _UNSET | (_UNSET_IN_TABLES if kind == "table" else {})
                own = {key: value for key, value in keys.items() if inherited.get(key) != value}
                own |= {key: value for key, value in unset.items() if key in inherited and key not in keys}
                summary = {"summary": keys["summary"]} if kind == "chart" and "summary" in keys else {}
                return fenced(kind, _yaml({"id": name, "use": parent, **own, **summary}))
        return fenced(kind, _yaml({"id": name, **keys}))


def _slug(metric: Metric) -> str:
    """Make an id from the metric's name, so that comments stay with it as metrics come and go."""
    return re.sub(r"[^A-Za-z0-9_]+", "_", metric.name)[:50]


def _restates(experiment: Experiment, metric: Metric, main: Experiment) -> bool:
    """Return whether a metric of other files has the numbers of the headline."""
    headline = main.dataset.frame[metric_column(main.metrics[0].name)].drop_nulls().unique()
    values = experiment.dataset.frame[metric_column(metric.name)]
    return (
        len(headline) > 5
        and not experiment.files.are_samples
        and headline.is_in(values.implode()).sum() > 0.5 * len(headline)
    )


def _busy(design: Design, metrics: list[Metric]) -> Keys:
    """Return a `where` that leaves out the devices which did nothing, if there are any."""
    if "device" not in design.varying:
        return {}
    load = pl.sum_horizontal(pl.col(metric_column(metric.name)).mean() for metric in metrics)
    loads = design.rows.group_by(dim_column("device"), maintain_order=True).agg(load=load)
    busy = loads.filter(pl.col("load") > 0.01 * pl.col("load").max())[dim_column("device")].to_list()
    return {"where": {"device": busy}} if 0 < len(busy) < loads.height else {}


def _yaml(keys: Keys) -> str:
    return "".join(f"{yaml_line(key, value)}\n" for key, value in keys.items())


def _prose(text: str) -> str:
    return re.sub(r"([][\\`*{}<>#&$~|]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
