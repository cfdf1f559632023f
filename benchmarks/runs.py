"""The raw runs, and their CSV."""

import csv
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks.targets import COUNT, MEGABYTES, SECONDS, TARGETS

SETUPS = ("production", "embedded")
MEASURED, YARDSTICK = "measured", "yardstick"
COLUMNS = ("line", "figure", "setup", "side", "run", SECONDS, MEGABYTES, COUNT)


class Runs:
    def __init__(self) -> None:
        self.values: dict[tuple[str, str, str], list[float]] = defaultdict(list)  # by figure, set-up and side

    def add(self, figure: str, setup: str, side: str, value: float) -> None:
        self.values[TARGETS[figure].figure, setup, side].append(value)

    def median(self, figure: str, setup: str, side: str) -> float | None:
        values = self.values.get((figure, setup, side))
        return statistics.median(values) if values else None

    def update(self, newer: "Runs") -> None:
        """A figure's two sides are replaced together, so that a ratio is never of two different runs."""
        replaced = {key[:2] for key in newer.values}
        for key in [key for key in self.values if key[:2] in replaced]:
            del self.values[key]
        self.values.update(newer.values)

    def write(self, path: Path) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            for figure, target in TARGETS.items():
                for setup, side in ((setup, side) for setup in SETUPS for side in (MEASURED, YARDSTICK)):
                    names = {"line": target.line, "figure": figure, "setup": setup, "side": side}
                    for run, value in enumerate(self.values.get((figure, setup, side), []), 1):
                        writer.writerow(names | {"run": run, target.unit: f"{value:.6g}"})

    @classmethod
    def read(cls, path: Path) -> "Runs":
        runs = cls()
        with path.open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                if target := TARGETS.get(row["figure"]):
                    runs.add(row["figure"], row["setup"], row["side"], float(row[target.unit]))
        return runs
