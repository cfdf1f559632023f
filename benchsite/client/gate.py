"""Whether computed tables pass. It reads the API's JSON, so a site and local files are judged alike."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from benchsite.client.errors import BAD_INPUT, DONE, GATE_FAILED

DESCRIPTIVE_FLAGS = ("noisy", "zero", "pareto", "change-point")  # any other names a failed check or run
ROUNDING = 1e-9  # so that 95 / 100 is not over 5%
ALPHA = 0.05
NOTHING_TO_COMPARE = "nothing to compare"


@dataclass
class Judgement:
    """The lists of cells hold them as the API gives them, each with its `table`."""

    max_regression: float
    judged: int = 0  # ratios that have a direction
    regressions: list[dict[str, Any]] = field(default_factory=list)
    failed_checks: list[dict[str, Any]] = field(default_factory=list)
    missing: list[dict[str, Any]] = field(default_factory=list)
    maybe_noise: list[dict[str, Any]] = field(default_factory=list)
    errors: list[dict[str, Any]] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        if self.errors or self.missing:
            return BAD_INPUT
        return GATE_FAILED if self.regressions or self.failed_checks else DONE


def judge(tables: list[dict[str, Any]], errors: list[dict[str, Any]], max_regression: float) -> Judgement:
    judgement = Judgement(max_regression, errors=list(errors))
    seen = set()
    for table in tables:
        better = {metric["name"]: metric["better"] for metric in table["metrics"]}
        for warning in table["warnings"]:
            if NOTHING_TO_COMPARE in warning:
                judgement.errors.append({"message": f"`{table['id']}`: {warning}"})
        shows_values = any(cell["kind"] == "value" for cell in table["cells"])
        own = set()
        for cell in table["cells"]:
            # A chart often repeats its table's cells.
            if (key := repr(cell)) in seen:
                continue
            own.add(key)
            cell = {"table": table["id"], **cell}
            if failures(cell):
                if cell["kind"] == "value" or not shows_values:
                    judgement.failed_checks.append(cell)
            elif cell["kind"] == "ratio":
                _judge_ratio(cell, _better_way(cell, better), judgement)
        seen |= own
    if not judgement.judged and judgement.exit_status == DONE:
        message = "no cell has a direction: a table needs `compare`, and a metric with `better`"
        judgement.errors.append({"message": message})
    return judgement


def failures(cell: dict[str, Any]) -> list[str]:
    return [flag for flag in cell["flags"] if flag not in DESCRIPTIVE_FLAGS]


def _better_way(cell: dict[str, Any], better: dict[str, str]) -> str:
    """From the metric, because a ratio of exactly 1 has no direction of its own."""
    if cell["metric"] is not None:
        return better[cell["metric"]]
    of, to = better.get(cell["of"], "none"), better.get(cell["to"], "none")
    return of if of == to else "none"


def _judge_ratio(cell: dict[str, Any], better: str, judgement: Judgement) -> None:
    value, note = cell["value"], cell["note"] or ""
    if value is None and "missing" in note:
        judgement.missing.append(cell)
    elif better == "none":
        return
    elif value is None and note not in ("both zero", "baseline is zero"):
        judgement.missing.append(cell)
    elif value is None:
        judgement.judged += 1
        if note == "baseline is zero" and better == "lower":
            judgement.regressions.append(cell)
    else:
        judgement.judged += 1
        loss = 1 - value if better == "higher" else value - 1
        if loss > judgement.max_regression + ROUNDING:
            (judgement.maybe_noise if _may_be_noise(cell) else judgement.regressions).append(cell)


def _may_be_noise(cell: dict[str, Any]) -> bool:
    if cell["verdict"] == "equivalent":
        # Too small for the table to call it changed, yet real, and the threshold asks for it.
        same_side = cell["low"] > 1 if cell["value"] > 1 else cell["high"] < 1
        return not (cell["q"] <= ALPHA and same_side)
    return bool(cell["verdict"] == "inconclusive")
