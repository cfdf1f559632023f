"""The one shape that every format is read into."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

import polars as pl

from results.formats.problems import Problem

Better = Literal["higher", "lower", "none"]

# Columns that every frame has, beside the user's own.
LINE = "line"  # where in the file the row is; null where the format has no lines
SAMPLE = "sample"  # true for a tool's per-interval sample, which has a `time` and is no repeat
FAILED = "failed"  # why the tool called this run failed; null for a good one
BOOKKEEPING: dict[str, pl.DataType] = {LINE: pl.UInt32(), SAMPLE: pl.Boolean(), FAILED: pl.String()}

# Only some files' frames have these, and the SPREAD_COLUMNS of a metric.
STATED = "stated"  # as a JSON object: the parameters and facts that a tool states for the run
PROCESS = "process"  # rows of one file with the same number shared a process; null where none is known

TIME = "time"
NUMBERED = {"time_counts": "samples"}  # the note of a sample whose `time` is its number
RUN_DIMENSIONS = ("commit", "branch", "date", "testbed")
CPU = "cpu"  # the fact that names the processor
UNNAMED_METRIC = "value"  # of a file whose numbers have no name


# Prefixes keep users' names apart from ours, and from polars' own reading of `*` and `^...$`.
def dim_column(name: str) -> str:
    return f"d:{name}"


def metric_column(name: str) -> str:
    return f"m:{name}"


def note_column(name: str) -> str:
    return f"n:{name}"


def spread_column(metric: str) -> str:
    """Return the column for the variance of the logarithms of the iterations that a value sums up."""
    return f"s:{name_key(metric)}"


def margin_column(metric: str) -> str:
    """Return the column for what the file puts after a value's `±`, as a share of the value."""
    return f"e:{name_key(metric)}"


def count_column(metric: str) -> str:
    """Return the column for the number of independent runs, where a value is their mean ± deviation."""
    return f"c:{name_key(metric)}"


SPREAD_COLUMNS = (spread_column, margin_column, count_column)


def optional_columns(frame: pl.DataFrame) -> list[str]:
    spreads = tuple(column("") for column in SPREAD_COLUMNS)
    return [name for name in frame.columns if name in (STATED, PROCESS) or name.startswith(spreads)]


@lru_cache(4096)
def name_key(name: str) -> str:
    """Return what two spellings of a name have in common: `P99 Ms` and `p99_ms ` are one metric."""
    return "_".join(name.split()).casefold()


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str | None = None
    better: Better = "none"
    undirected: bool = False  # a user or a reader said "none"; otherwise that only means unknown

    @property
    def sign(self) -> int:
        """Return what to multiply a difference by, for a gain to be positive."""
        return {"higher": 1, "lower": -1, "none": 0}[self.better]

    def to_json(self) -> dict[str, Any]:
        described = {"name": self.name, "unit": self.unit, "better": self.better}
        return {**described, "undirected": True} if self.undirected else described


@dataclass(frozen=True, eq=False)
class Facts:
    file: str  # the side file that states them; empty for a result's own
    texts: dict[str, str]


@dataclass(frozen=True)
class Rows:
    """One file, understood.

    `frame` has a String column per dimension and note, a Float64 column per metric (finite or null),
    and the BOOKKEEPING columns. No dimension is named `metric`: reports use that word.
    """

    format: str
    frame: pl.DataFrame
    dimensions: list[str]
    metrics: list[Metric]
    notes: list[str] = field(default_factory=list)
    repeat: str | None = None  # the one of `dimensions` that only numbers repeats
    nested_repeat: str | None = None  # another that does, as `fork` does beside `iteration`
    across: str | None = None  # the one of `dimensions` whose values were column headers
    ignored: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # from `label`, and `extract` on the path
    warnings: list[Problem] = field(default_factory=list)
    title: str | None = None  # the one of `dimensions` that the user had block titles go into
    chosen: frozenset[str] = frozenset()  # the name_keys of the columns whose roles the options gave
    given_units: dict[str, str] = field(default_factory=dict)  # by name_key, from the option `unit`
    facts: dict[str, str] = field(default_factory=dict)  # how the results were made: the CPU, a setting
    side_files: tuple[Facts, ...] = ()  # those of its folder that describe it
    has_come_with_side_files: bool = False  # then `side_files` counts even if it is empty

    @property
    def all_facts(self) -> tuple[Facts, ...]:
        return with_own_facts(self.side_files, self.facts)

    def to_json(self) -> dict[str, Any]:
        """Return all but the frame."""
        return asdict(replace(self, frame=pl.DataFrame())) | {"frame": None, "chosen": sorted(self.chosen)}

    @classmethod
    def from_json(cls, stored: dict[str, Any], frame: pl.DataFrame) -> "Rows":
        return replace(
            cls(**stored),
            frame=frame,
            metrics=[Metric(**each) for each in stored["metrics"]],
            warnings=[Problem(**each) for each in stored["warnings"]],
            chosen=frozenset(stored["chosen"]),
            side_files=tuple(Facts(**each) for each in stored.get("side_files", ())),
        )


def with_own_facts(side_files: Iterable[Facts], own: dict[str, str]) -> tuple[Facts, ...]:
    return (*side_files, Facts("", own)) if own else tuple(side_files)


def find_name(wanted: str, names: list[str]) -> str | None:
    return next((name for name in names if name_key(name) == name_key(wanted)), None)
