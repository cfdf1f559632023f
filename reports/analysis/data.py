"""The rows of one block, as they pass from stage to stage."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import polars as pl

from reports.analysis.errors import BlockError, spelled
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import SAMPLE, Facts, Metric, dim_column, metric_column

METRIC = "metric"  # stands for the metrics wherever a block names dimensions
# Dimensions that every dataset has, unless it has columns of these names.
FILE = "file"
FILE_GROUP = "file_group"  # a file together with its repeats
FILE_LINE = "file_line"  # the line of a row that disagrees with another of its key; null for the rest
MARKS = "marks"  # a column: the failed checks of a row, joined by MARK_SEPARATOR; null if none
MARK_SEPARATOR = "\x1f"
PERIOD, SINCE_BOOT = "period", "since boot"
FAILED_RUN = "failed"  # the mark of a run that its tool reported as failed
BUILT_IN_MARKS = (FAILED_RUN, "noisy", "zero", "pareto", "change-point")


@dataclass(frozen=True)
class Data:
    frame: pl.DataFrame
    dimensions: list[str]  # these tell rows apart
    repeats: list[str]  # these number repeats, and tell rows apart only in a block that places them
    metrics: list[Metric]
    files: list[str]
    implicit: list[str]  # like `repeats`, these tell rows apart only in a block that places them
    groups: dict[str, list[str]] = field(default_factory=dict)  # made by `group`: their values, in order
    aliases: dict[str, str] = field(default_factory=dict)  # `BLOCK.METRIC`, for what `join` added as METRIC
    warnings: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)  # why `benchsite check` cannot pass the block
    listed: list[int] = field(default_factory=list)  # for each file, its index in the front matter's list
    facts: list[tuple[Facts, ...]] = field(default_factory=list)  # of each file, where they are known
    run_ranks: dict[str, dict[str, int]] = field(default_factory=dict)  # commits and dates, oldest first
    labels: dict[str, str] = field(default_factory=dict)  # what axes are called, where not by their dimension
    buckets: str | None = None  # a metric that a box or a cdf took for a histogram's buckets, now a dimension
    valueless: list[pl.DataFrame] = field(
        default_factory=list
    )  # the keys of rows dropped for lack of a value

    @property
    def nameable(self) -> list[str]:
        implicit = [name for name in self.implicit if dim_column(name) in self.frame.columns]
        return list(dict.fromkeys([*self.dimensions, *self.repeats, *implicit]))

    def dimension(self, name: str, *path: str | int) -> str:
        if name not in self.nameable and any(metric.name == name for metric in self.metrics):
            raise BlockError(f"`{name}` is a metric, and a dimension is expected here", *path)
        return spelled("dimension", name, self.nameable, *path)

    def axis(self, name: str, *path: str | int) -> str:
        """Return the dimension that a name means, or `metric`."""
        return METRIC if name == METRIC else self.dimension(name, *path)

    @property
    def metrics_by_name(self) -> dict[str, Metric]:
        own = {metric.name: metric for metric in self.metrics}
        return own | {
            alias: own[name] for alias, name in self.aliases.items() if name in own and alias not in own
        }

    def metric(self, name: str, *path: str | int) -> Metric:
        by_name = self.metrics_by_name
        return by_name[spelled("metric", name, by_name, *path)]

    def with_frame(self, frame: pl.DataFrame) -> "Data":
        return replace(self, frame=frame)

    def with_own_files(self) -> "Data":
        """Return it without the files that none of its rows come from."""
        used = self.frame[UPLOAD].unique().sort()
        if len(used) == len(self.files):
            return self
        frame = self.frame.with_columns(used.search_sorted(self.frame[UPLOAD]).cast(pl.UInt32).alias(UPLOAD))
        facts = [self.facts[index] for index in used if self.facts]
        return replace(self, frame=frame, files=[self.files[index] for index in used], listed=[], facts=facts)

    def warned(self, *messages: str) -> "Data":
        return replace(self, warnings=list(dict.fromkeys([*self.warnings, *messages])))

    def not_judged(self, *reasons: str) -> "Data":
        return replace(self, unjudged=list(dict.fromkeys([*self.unjudged, *reasons])))


def dim_columns(names: Iterable[str]) -> list[str]:
    return [dim_column(name) for name in names]


def is_result(dataset: Dataset) -> pl.Expr:
    """Match what is neither a sample nor the average since boot that vmstat and iostat print first."""
    if PERIOD in dataset.shape.dimensions and dataset.frame[SAMPLE].any():
        return ~pl.col(SAMPLE) & pl.col(dim_column(PERIOD)).ne_missing(SINCE_BOOT)
    return ~pl.col(SAMPLE)


def has_any(metrics: Iterable[Metric]) -> pl.Expr:
    return pl.any_horizontal(pl.lit(False), *(pl.col(metric_column(m.name)).is_not_null() for m in metrics))


def finite(values: pl.Expr) -> pl.Expr:
    return pl.when(values.is_finite()).then(values)


def joined_marks(*marks: pl.Expr) -> pl.Expr:
    joined = pl.concat_str(*marks, separator=MARK_SEPARATOR, ignore_nulls=True)
    return pl.when(joined != "").then(joined)


def check_mark(name: str, has_failed: pl.Expr) -> pl.Expr:
    """Add a check's name to the marks, reworded if that could be taken for a built-in mark or none."""
    mark = f"check “{name}”" if name in (*BUILT_IN_MARKS, "") else name
    return joined_marks(pl.col(MARKS), pl.when(has_failed).then(pl.lit(mark))).alias(MARKS)


def folded_marks() -> pl.Expr:
    """Aggregate every mark of a group's rows."""
    joined = pl.col(MARKS).drop_nulls().unique(maintain_order=True).str.join(MARK_SEPARATOR)
    return pl.when(joined != "").then(joined).alias(MARKS)


def describe_row(row: dict[str, object], dimensions: Iterable[str]) -> str:
    return (
        ", ".join(f"{name}={value}" for name in dimensions if (value := row[dim_column(name)]) is not None)
        or "the only row"
    )
