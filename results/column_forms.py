"""The table in which a person corrects roles, units and directions, and the read options it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from results.formats.rows import Better
from results.formats.shape import Shape

ROLES = {
    "dims": "dimension",
    "repeat": "repeat number",
    "metrics": "metric",
    "notes": "note",
    "ignore": "ignored",
}


@dataclass(frozen=True)
class ColumnRow:
    """What the column is now, and what the form says it should be."""

    name: str
    role: str
    unit: str
    better: str
    chosen: dict[str, str]

    @property
    def other_directions(self) -> list[str]:
        return [way for way in get_args(Better) if self.chosen["better"] or way != self.better]


def column_rows(shape: Shape, ignored: list[str], form: Mapping[str, str]) -> list[ColumnRow]:
    found = [(name, "repeat" if name in shape.repeats else "dims", "", "") for name in shape.dimensions]
    for metric in shape.metrics:
        better = metric.better if metric.sign or metric.undirected else "unknown"
        found.append((metric.name, "metrics", metric.unit or "", better))
    found += [(name, "notes", "", "") for name in shape.notes] + [
        (name, "ignore", "", "") for name in ignored
    ]
    return [
        ColumnRow(
            name,
            ROLES[role],
            unit,
            better,
            {key: form.get(f"{key}:{name}", "") for key in ("role", "unit", "better")},
        )
        for name, role, unit, better in found
    ]


def column_options(form: Mapping[str, str]) -> list[tuple[str, str]]:
    options = []
    for field, choice in form.items():
        kind, _, name = field.partition(":")
        if not name or not choice.strip():
            continue
        if kind == "role" and choice in ROLES:
            options.append((choice, name))
        elif kind in ("unit", "better") and form.get(f"role:{name}", "") in ("", "metrics"):
            options.append((kind, f"{name}={choice.strip()}"))
    return options
