"""The columns of an upload or of a whole dataset, without the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from results.formats.problems import InputError, Problem
from results.formats.rows import Metric, Rows, name_key, optional_columns
from results.formats.values.units import conversion_factor


@dataclass(frozen=True)
class Shape:
    dimensions: list[str] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)  # the dimensions that only number repeats
    notes: list[str] = field(default_factory=list)
    optional_columns: list[str] = field(default_factory=list)  # of an upload: files of one shape read as one

    @classmethod
    def of(cls, rows: Rows) -> "Shape":
        repeats = [name for name in (rows.repeat, rows.nested_repeat) if name]
        return cls(rows.dimensions, rows.metrics, repeats, rows.notes, optional_columns(rows.frame))

    @classmethod
    def of_all(cls, shapes: Iterable["Shape"]) -> "Shape":
        return reduce(cls.merged, shapes, cls())

    def merged(self, later: "Shape") -> "Shape":
        """Return both shapes as one. The first spelling and unit stay, and the later direction wins."""
        metrics = {name_key(metric.name): metric for metric in self.metrics}
        for metric in later.metrics:
            key = name_key(metric.name)
            metrics[key] = _merged_metric(metrics.get(key, metric), metric)
        dimensions = _union(self.dimensions, later.dimensions)
        # One upload that means something by the column is enough to keep its rows apart.
        meaningful = self.key_dimensions | later.key_dimensions
        return Shape(
            dimensions=dimensions,
            metrics=list(metrics.values()),
            repeats=[name for name in dimensions if name_key(name) not in meaningful],
            notes=_union(self.notes, later.notes),
        )

    @property
    def key_dimensions(self) -> dict[str, str]:
        """Return the dimensions that do not number repeats, by name_key."""
        return {name_key(name): name for name in self.dimensions if name not in self.repeats}

    @property
    def is_history(self) -> bool:
        return not {"commit", "date"}.isdisjoint(map(name_key, self.dimensions))

    def to_json(self) -> dict[str, Any]:
        stored = {name: each for name, each in vars(self).items() if each or name != "optional_columns"}
        return stored | {"metrics": [metric.to_json() for metric in self.metrics]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Shape":
        return cls(**{**stored, "metrics": [Metric(**metric) for metric in stored.get("metrics", [])]})


def _union(first: list[str], later: list[str]) -> list[str]:
    known = {name_key(name) for name in first}
    return [*first, *(name for name in later if name_key(name) not in known)]


def _merged_metric(first: Metric, later: Metric) -> Metric:
    if first == later:
        return first
    if first.unit and later.unit and conversion_factor(later.unit, first.unit) is None:
        message = (
            f"`{later.name}` is in {later.unit} here, but the dataset has it in {first.unit}; "
            "give it another name, or use another dataset"
        )
        raise InputError(Problem(message, column=later.name))
    said = later if later.sign or later.undirected else first
    return replace(said, name=first.name, unit=first.unit or later.unit)
