"""A set of files, with the dimensions that their names and their tests' names hold."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from reports.analysis.errors import BlockError
from reports.analysis.kinds import WORKLOAD
from reports.analysis.ordering import are_dates, sizes
from reports.analysis.overview import patterns
from reports.analysis.overview.alignment import Piece, shared_start
from reports.analysis.overview.design import PLACES, Design
from reports.analysis.overview.file_sets import UNNAMED, FileSet
from reports.analysis.overview.metrics import by_interest
from reports.analysis.repeats.file_groups import Files
from reports.analysis.stages.names import with_paths, with_split
from results.formats.combine import UPLOAD, Dataset
from results.formats.name_patterns import NamePatterns, renamed
from results.formats.rows import Metric, dim_column, metric_column, name_key
from results.formats.values.names import customary_unit, guess_better

MOST_SPLIT = 5000  # values of a dimension
_NAMELESS = re.compile(r"[0-9a-f]{64}|")


class Experiment:
    def __init__(self, whole: Dataset, files: FileSet, main: "Experiment | None" = None) -> None:
        """Files that are named after the runs of `main`, as its monitors are, take its dimensions."""
        self.files, self._whole, self._main = files, whole, main
        self.names = list(dict.fromkeys(whole.files[index] for index in files.files))
        self._plain = self.dataset = self._named(replace(whole, frame=files.rows(whole)))
        self.metrics = by_interest(self._plain.shape.metrics, self._plain.frame)
        self.along: str | None = main.along if main else None  # so that all tables compare the same
        self.paths: list[str] = []
        self.split: dict[str, list[str]] = {}
        self._designs: dict[tuple[Metric, ...], Design] = {}
        if not any(map(_NAMELESS.fullmatch, self.names)):
            self._take(self._guessed_paths(), {})
        along = self.design().comparison.along
        if not files.are_samples and (along is None or self.design().rank(along) >= PLACES):
            self._split_tests()
        self._name_unknown_parts()

    @property
    def parts(self) -> list[str]:
        return [name for each in (self.paths, *self.split.values()) for name in NamePatterns("", each).names]

    def design(self, *metrics: Metric) -> Design:
        """Return the design of the rows that have these metrics, or the headline."""
        if (key := metrics or (self.metrics[0],)) not in self._designs:
            self._designs[key] = Design(self.dataset, key, self.parts, self.along)
        return self._designs[key]

    @cached_property
    def keys(self) -> dict[str, Any]:
        """Return the keys by which a block reads these rows, and no others."""
        whole, own = self._whole, set(self.names)
        has_metric = pl.any_horizontal(
            pl.col(metric_column(name)).is_not_null() for name in self.files.metrics
        )
        alike = replace(self.files, files=tuple(range(len(whole.files)))).rows(whole).filter(has_metric)
        others = [whole.files[index] for index in alike[UPLOAD].unique().sort()]
        others = [name for name in others if name not in own]
        paths = [*patterns.leaving_out(patterns.covering(others, self.names)), *self.paths]
        keys = {"paths": paths, "split": self.split, "derive": self._derived}
        return {key: value for key, value in keys.items() if value}

    @cached_property
    def _derived(self) -> dict[str, Any]:
        """Return the `derive` that gives unnamed numbers the name which their files have."""
        known = {name_key(metric.name): metric for metric in self._whole.shape.metrics}
        if not (name := self.files.measure) or name_key(name) in map(name_key, self._whole.shape.dimensions):
            return {}
        unit = known[UNNAMED].unit or customary_unit(name)
        better = known[UNNAMED].better if known[UNNAMED].sign else guess_better(name, unit)
        return {name: {"expr": UNNAMED, **({"unit": unit} if unit else {}), "better": better}}

    def _named(self, dataset: Dataset) -> Dataset:
        for name, keys in self._derived.items():
            frame = dataset.frame.with_columns(pl.col(metric_column(UNNAMED)).alias(metric_column(name)))
            shape = replace(dataset.shape, metrics=[Metric(name, keys.get("unit"), keys["better"])])
            dataset = replace(dataset, frame=frame, shape=shape)
        return dataset

    def _take(self, paths: list[str], split: dict[str, list[str]]) -> None:
        try:
            dataset, _ = with_split(with_paths(self._plain, paths)[0], split)
        except BlockError:  # the names did not line up after all, and the files stay apart
            return
        if dataset.frame.height == self._plain.frame.height and (paths, split) != (self.paths, self.split):
            self.dataset, self.paths, self.split, self._designs = dataset, paths, split, {}

    def _guessed_paths(self) -> list[str]:
        if self._main and self._main.paths and (found := self._main._patterns_for(self.names)):
            return found
        shape, frame = self._plain.shape, self._plain.frame
        keys = [
            name
            for name in shape.key_dimensions.values()
            if name in self.files.dimensions and not are_dates(frame[dim_column(name)].drop_nulls().unique())
        ]
        files = Files(self._plain)
        are_alone = len(self.names) > 1 and self.design().comparison.along is None
        if len(self.names) < 2 or not (
            are_alone or files.unlike(frame, keys, shape.repeats, self.metrics).height
        ):
            return []
        constant = frame.group_by(UPLOAD).agg(
            pl.when(pl.col(dim_column(key)).n_unique() == 1).then(pl.col(dim_column(key)).first())
            for key in keys
        )
        by_name = {self._whole.files[index]: values for index, *values in constant.iter_rows()}
        columns = {key: [by_name[name][nth] for name in self.names] for nth, key in enumerate(keys)}

        def known(part: Piece) -> str | None:
            same = (key for key, values in columns.items() if values == part)
            implying = ("*" for values in columns.values() if _implies(values, part))
            return next(same, None) or next(implying, None)

        metrics = (metric.name for metric in self._whole.shape.metrics)
        taken = [*self.files.dimensions, *metrics, *self._derived, *(["run"] if self._has_repeats else [])]
        found = patterns.over_paths(self.names, known, taken)
        new = set(NamePatterns("paths", found).names) - {*self.files.dimensions, "run"}
        are_unlike = files.unlike(frame, keys, shape.repeats, self.metrics).height
        return found if new and (are_unlike or "date" in new) else []

    @property
    def _has_repeats(self) -> bool:
        return not self.files.dimensions.isdisjoint(self._plain.shape.repeats)

    def _patterns_for(self, names: Sequence[str]) -> list[str]:
        read = [NamePatterns("paths", self.paths).parts(name) or {} for name in self.names]
        values = {part: {own[part] for own in read if part in own} for own in read[:1] for part in own}
        root = "".join(
            f"{folder}/" for folder in shared_start([n.split("/")[:-1] for n in [*self.names, *names]])
        )
        return patterns.like(names, values, root)

    def _split_tests(self) -> None:
        design, paths = self.design(), self.paths
        for name in design.varying:
            values = design.values(name)
            if name in (*self.parts, design.apart) or len(values) > MOST_SPLIT or sizes(values) is not None:
                continue
            taken = [*self.dataset.shape.dimensions, *(metric.name for metric in self._whole.shape.metrics)]
            if WORKLOAD.search(name) and (pattern := patterns.over_values(values.to_list(), taken)):
                self._take(paths, {name: [pattern]})
                return

    def _name_unknown_parts(self) -> None:
        """Call what is compared `config`, and the rest by what they are to it."""
        design, new_names = self.design(), {}
        metrics = (metric.name for metric in self._whole.shape.metrics)
        taken = {*map(name_key, [*self.files.dimensions, *self.parts, *metrics])} - {
            *map(name_key, self.split)
        }
        for part in self.parts:
            if not part.startswith(patterns.UNKNOWN):
                continue
            if part in design.varying and design.is_numeric(part):
                wanted = ["n", "m"]
            elif part == design.comparison.along:
                wanted = ["config", "variant"]
            elif part in design.comparison.implied:
                wanted = ["system"]
            else:
                wanted = ["test", "group", "case"]
            if name := next((each for each in wanted if each not in taken), None):
                new_names[part] = name
                taken.add(name)
        split = {name: renamed(texts, new_names) for name, texts in self.split.items()}
        self.along = new_names.get(design.comparison.along or "", design.comparison.along)
        self._take(renamed(self.paths, new_names), split)


def _implies(values: list[str | None], part: Piece) -> bool:
    """Return whether a column that each file has one value of says all that the part does."""
    return None not in values and len(set(zip(values, part, strict=True))) == len(set(values))
