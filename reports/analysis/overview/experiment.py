"""A set of files, with the dimensions that their names and their tests' names hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from reports.analysis.data import dim_columns, has_any
from reports.analysis.errors import BlockError
from reports.analysis.kinds import WORKLOAD
from reports.analysis.ordering import are_dates, sizes
from reports.analysis.overview import patterns
from reports.analysis.overview.alignment import Piece
from reports.analysis.overview.design import PLACES, Design
from reports.analysis.overview.file_sets import FileSet
from reports.analysis.overview.metrics import by_interest
from reports.analysis.repeats.file_groups import Files
from reports.analysis.repeats.file_names import is_nameless
from reports.analysis.stages.names import part_names, with_parts, with_paths
from results.formats.combine import UPLOAD, Dataset
from results.formats.name_patterns import NamePatterns, renamed
from results.formats.rows import FAILED, UNNAMED_METRIC, Metric, dim_column, metric_column, name_key
from results.formats.values.name_directions import guess_better
from results.formats.values.names import customary_unit

FEWEST_IDS = 8
MOST_SPLIT = 5000  # values of a dimension
_ID = r"^\d{3,}[1-9]$|^[0-9a-f]{7,}$"


class Experiment:
    def __init__(self, whole: Dataset, files: FileSet, main: "Experiment | None" = None) -> None:
        """Files that are named after the runs of `main`, as its monitors are, take its dimensions."""
        self.files, self._whole, self._main = files, whole, main
        self.names = list(dict.fromkeys(whole.files[index] for index in files.files))
        self._plain = self.dataset = self._named(files.narrowed(whole))
        self.metrics = by_interest(self._plain.shape.metrics, self._plain.frame)
        # A file with no results may be no run at all, and must not keep the others from lining up.
        self._measured = self._uploads_with_results(self._plain)
        self._lined_up = list(dict.fromkeys(whole.files[index] for index in self._measured))
        self.along: str | None = main.along if main else None  # so that all tables compare the same
        self.paths: list[str] = []
        self.split: dict[str, list[str]] = {}
        self._designs: dict[tuple[Metric, ...], Design] = {}
        if not any(map(is_nameless, self.names)):
            self._read_paths()
            self._merge_with_rival()
        along = self.design().comparison.along
        if not files.are_samples and (along is None or self.design().rank(along) >= PLACES):
            self._split_tests()
        self._name_unknown_parts()

    @property
    def parts(self) -> list[str]:
        return part_names(self.paths, self.split)

    @property
    def failed(self) -> list[int]:
        """Return the files that have a failed run."""
        return self.dataset.frame.filter(pl.col(FAILED).is_not_null())[UPLOAD].unique().sort().to_list()

    def design(self, *metrics: Metric) -> Design:
        """Return the design of the rows that have these metrics, or the headline."""
        if (key := metrics or (self.metrics[0],)) not in self._designs:
            self._designs[key] = Design(self.dataset, key, self.parts, self.along)
        return self._designs[key]

    @cached_property
    def keys(self) -> dict[str, Any]:
        """Return the keys by which a block reads these rows, and no others."""
        whole, own = self._whole, set(self.names)
        has_metric = has_any(each for each in whole.shape.metrics if each.name in self.files.metrics)
        alike = set(
            whole.frame.lazy()
            .filter(has_metric, self.files.kind(whole))
            .select(UPLOAD)
            .unique()
            .collect()[UPLOAD]
        )
        matches = NamePatterns("paths", self.paths).covers
        others = dict.fromkeys(
            name
            for index, name in enumerate(whole.files)
            if name not in own and (index in alike or (self.paths and matches(name)))
        )
        paths = [*patterns.leaving_out(patterns.covering(list(others), self.names)), *self.paths]
        keys = {"paths": paths, "split": self.split, "derive": self._derived}
        return {key: value for key, value in keys.items() if value}

    @cached_property
    def _derived(self) -> dict[str, Any]:
        """Return the `derive` that gives unnamed numbers the name which their files have."""
        known = {name_key(metric.name): metric for metric in self._whole.shape.metrics}
        if not (name := self.files.measure) or name_key(name) in map(name_key, self._whole.shape.dimensions):
            return {}
        unit = known[UNNAMED_METRIC].unit or customary_unit(name)
        better = known[UNNAMED_METRIC].better if known[UNNAMED_METRIC].sign else guess_better(name, unit)
        return {name: {"expr": UNNAMED_METRIC, **({"unit": unit} if unit else {}), "better": better}}

    def _uploads_with_results(self, dataset: Dataset) -> list[int]:
        has_results = dataset.frame.select(has_any(dataset.shape.metrics)).to_series()
        return dataset.frame[UPLOAD].filter(has_results).unique().sort().to_list()

    def _named(self, dataset: Dataset) -> Dataset:
        for name, keys in self._derived.items():
            frame = dataset.frame.with_columns(
                pl.col(metric_column(UNNAMED_METRIC)).alias(metric_column(name))
            )
            shape = replace(dataset.shape, metrics=[Metric(name, keys.get("unit"), keys["better"])])
            dataset = replace(dataset, frame=frame, shape=shape)
        return dataset

    def _take(self, paths: list[str], split: dict[str, list[str]]) -> bool:
        """Use these patterns, unless they lose a file, displace a column, or take words for counts."""
        if (paths, split) == (self.paths, self.split):
            return True
        try:
            dataset, _ = with_parts(self._plain, paths, split)
        except BlockError:
            return False
        parts = part_names(paths, split)
        counts = (dataset.frame[dim_column(name)] for name in parts if name in dataset.shape.repeats)
        is_sound = (
            self._uploads_with_results(dataset) == self._measured
            and {*dataset.shape.dimensions} <= {*self._plain.shape.dimensions, *parts}
            and all(cells.str.contains(r"^\d+$").all() for cells in counts)
        )
        if is_sound:
            self.dataset, self.paths, self.split, self._designs = dataset, paths, split, {}
        return is_sound

    def _read_paths(self) -> None:
        main = self._main
        if (
            main
            and main.paths
            and (found := patterns.like(self._lined_up, main._lined_up, main.paths))
            and self._take(found, {})
        ):
            return
        if len(self._lined_up) < 2:
            return
        are_unlike = self._unlike(self._plain) > 0
        if not are_unlike and self.design().comparison.along:
            return
        taken = [*self.files.dimensions, *self._metric_names, *(["run"] if self._has_repeats else [])]
        found = patterns.over_paths(self._lined_up, self._known, taken, self.names)
        new = [name for name in part_names(found, {}) if name not in (*self.files.dimensions, "run")]
        if not (new and (are_unlike or "date" in new) and self._take(found, {})):
            return
        for name in new if new[1:] else []:
            self._drop_if_id(name)

    def _drop_if_id(self, part: str) -> None:
        """Do without a part that few files share, such as a job's number, if the others nearly suffice."""
        values = self.dataset.frame[dim_column(part)].unique()
        if 2 * len(values) <= len(self.names) or (len(self.names) <= FEWEST_IDS and part != "date"):
            return
        without = renamed(self.paths, {part: ""})
        unlike = self._unlike(with_paths(self._plain, without)[0])
        if not unlike:
            self._take(without, {})
        elif 4 * unlike < len(self.names) and values.str.contains(_ID).sum() > 0.7 * len(values):
            self._take(renamed(self.paths, {part: "id"}), {})

    def _unlike(self, dataset: Dataset) -> int:
        """Count the files that have another's keys, apart from dates, and are no repeats of it."""
        keys = [name for name in dataset.shape.key_dimensions.values() if name not in self._dates]
        return (
            Files(dataset).unlike(dataset.frame, keys, dataset.shape.repeats, self.metrics)[UPLOAD].n_unique()
        )

    @cached_property
    def _dates(self) -> list[str]:
        frame = self._plain.frame
        return [
            name for name in self.files.dimensions if are_dates(frame[dim_column(name)].drop_nulls().unique())
        ]

    @cached_property
    def _constants(self) -> dict[str, dict[str, str | None]]:
        """Return each dimension's value in each file that has just one."""
        keys = [name for name in self._plain.shape.key_dimensions.values() if name not in self._dates]
        columns = pl.col(dim_columns(keys))
        found = self._plain.frame.group_by(UPLOAD).agg(pl.when(columns.n_unique() == 1).then(columns.first()))
        names = [self._whole.files[index] for index in found[UPLOAD]]
        return {key: dict(zip(names, found[dim_column(key)], strict=True)) for key in keys}

    def _known(self, names: Sequence[str], part: Piece) -> str | None:
        columns = {key: [values[name] for name in names] for key, values in self._constants.items()}
        same = (key for key, values in columns.items() if any(values) and all(map(_agree, values, part)))
        return next(same, None) or next(("*" for values in columns.values() if _implies(values, part)), None)

    @property
    def _has_repeats(self) -> bool:
        return not self.files.dimensions.isdisjoint(self._plain.shape.repeats)

    @property
    def _metric_names(self) -> list[str]:
        return [*(metric.name for metric in self._whole.shape.metrics), *self._derived]

    def _merge_with_rival(self) -> None:
        """Join to what is compared a part that mostly goes with it, as a library does with its machine."""
        design = self.design()
        along, rest = design.comparison.along, design.comparison.rest
        for name in rest if along in self.parts else []:
            if along and name in self.parts and not design.is_numeric(name):
                others = [each for each in rest if each != name]
                ratios = design.count(along, *rest) / design.count(*others) - 1
                if ratios / (design.count(along, name) - 1) > 2 * design.comparison.fill:
                    self._take(renamed(self.paths, {name: along}), {})
                    return

    def _split_tests(self) -> None:
        design, paths = self.design(), self.paths
        for name in design.varying:
            values = design.values(name)
            if name in (*self.parts, design.apart) or len(values) > MOST_SPLIT or sizes(values) is not None:
                continue
            taken = [*self.dataset.shape.dimensions, *self._metric_names]
            if WORKLOAD.search(name) and (pattern := patterns.over_values(values.to_list(), taken)):
                self._take(paths, {name: [pattern]})
                return

    def _name_unknown_parts(self) -> None:
        """Call what is compared `config`, and the rest by what they are to it."""
        design, new_names = self.design(), {}
        taken = {*map(name_key, [*self.files.dimensions, *self.parts, *self._metric_names])} - {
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
                wanted = ["system", "group"]
            else:
                wanted = ["test", "group", "case"]
            if name := next((each for each in wanted if each not in taken), None):
                new_names[part] = name
                taken.add(name)
        split = {name: renamed(texts, new_names) for name, texts in self.split.items()}
        self.along = new_names.get(design.comparison.along or "", design.comparison.along)
        self._take(renamed(self.paths, new_names), split)


def _agree(value: str | None, text: str) -> bool:
    return value in (text, None)  # a crashed run states nothing


def _implies(values: list[str | None], part: Piece) -> bool:
    """Return whether a column that each file has one value of says all that the part does."""
    return None not in values and len(set(zip(values, part, strict=True))) == len(set(values))
