"""Whether computed tables pass. It reads the API's JSON, so a site and local files are judged alike."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import ceil, inf, log
from statistics import NormalDist
from typing import Any

from benchsite.client.errors import BAD_INPUT, DONE, GATE_FAILED

ROUNDING = 1e-9  # so that 95 / 100 is not over 5%
ALPHA = 0.05
POWER = 0.8  # how often the runs that an undecided ratio asks for would show a real loss
ENOUGH_RUNS = 5  # a side, as a rule
LARGE_LOSS = 1 / 3  # never passes as noise
UNKNOWN, UNDIRECTED = "unknown", "none"
NOTHING_JUDGED = "no cell has a direction: a table needs `check`, or a ratio of a metric with `better`"
NO_BASELINE = "baseline is missing"  # the note of such a ratio
EXIT_STATUSES = {"passed": DONE, "failed": GATE_FAILED, "incomplete": BAD_INPUT, "undecided": BAD_INPUT}


@dataclass
class Judgement:
    """What the gate found. Its lists hold cells as the API gives them, each with its `table`."""

    max_regression: float
    judged: int = 0  # ratios that have a direction
    conditions: int = 0
    regressions: list[dict[str, Any]] = field(default_factory=list)
    failed_checks: list[dict[str, Any]] = field(default_factory=list)
    missing: list[dict[str, Any]] = field(default_factory=list)
    new: list[dict[str, Any]] = field(default_factory=list)  # of tests that the baseline lacks, if allowed
    undecided: list[dict[str, Any]] = field(default_factory=list)  # each with `more_runs`
    unknown_direction: list[dict[str, Any]] = field(default_factory=list)
    maybe_noise: list[dict[str, Any]] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # tables with nothing to judge
    errors: list[dict[str, Any]] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        if self.errors or self.missing:
            return "incomplete"
        if self.regressions or self.failed_checks:
            return "failed"
        return "undecided" if self.undecided or self.unknown_direction else "passed"


def judge(
    tables: list[dict[str, Any]],
    errors: list[dict[str, Any]],
    max_regression: float,
    *,
    allow_new: bool = False,
) -> Judgement:
    """Judge tables, as `?check=1` gives them."""
    judgement = Judgement(max_regression, errors=list(errors))
    seen: set[str] = set()
    said: set[str] = set()
    for table in tables:
        ways = {metric["name"]: _better_way(metric) for metric in table["metrics"]}
        reasons = [reason for reason in table["unjudged"] if reason not in said]
        judgement.errors += [{"message": f"`{table['id']}`: {reason}"} for reason in reasons]
        said.update(reasons)
        judgement.conditions += len(table["checks"])
        if not (table["cells"] or table["checks"] or table["unjudged"]):
            judgement.passed_over.append(table["id"])
        own = set()
        for cell in table["cells"]:
            better = _direction_of(cell, ways)
            # A chart often repeats its table's cells.
            if (key := repr((cell, better))) in seen:
                continue
            own.add(key)
            cell = {"table": table["id"], **cell}
            if cell["failures"]:
                if cell["kind"] == "value":  # a ratio has the failures of its sides
                    judgement.failed_checks.append(cell)
            elif cell["kind"] == "value":
                judgement.missing.append(cell)
            elif better != UNDIRECTED:
                _judge_ratio(cell, better, judgement)
        seen |= own
    _find_new(tables, judgement, allow_new)
    if not (judgement.judged or judgement.conditions) and judgement.outcome == "passed":
        judgement.errors.append({"message": NOTHING_JUDGED})
    return judgement


def _find_new(tables: list[dict[str, Any]], judgement: Judgement, are_allowed: bool) -> None:
    """Move or mark the missing cells of tests for which the baseline has no metric at all."""

    def baseline_of(cell: dict[str, Any]) -> str:
        return repr((sorted(cell["dims"].items()), cell["to"]))

    ratios = (cell for table in tables for cell in table["cells"] if cell["kind"] == "ratio")
    measured = {baseline_of(cell) for cell in ratios if cell["to_value"] is not None}
    missing, judgement.missing = judgement.missing, []
    for cell in missing:
        is_new = cell["kind"] == "ratio" and cell["note"] == NO_BASELINE and baseline_of(cell) not in measured
        if is_new and not are_allowed:
            cell["note"] += "; if the test is new, --allow-new passes it"
        (judgement.new if is_new and are_allowed else judgement.missing).append(cell)


def _better_way(metric: dict[str, Any]) -> str:
    return UNKNOWN if metric["better"] == "none" and not metric.get("undirected") else metric["better"]


def _direction_of(cell: dict[str, Any], ways: dict[str, str]) -> str:
    """Return which way is better, from the metric: a ratio of exactly 1 has no direction of its own."""
    if cell["metric"] is not None:
        return ways[cell["metric"]]
    both = {ways.get(cell[side], UNKNOWN) for side in ("of", "to")}
    if len(both) == 1:
        return both.pop()
    return UNKNOWN if UNKNOWN in both and UNDIRECTED not in both else UNDIRECTED


def _judge_ratio(cell: dict[str, Any], better: str, judgement: Judgement) -> None:
    ratio = cell["value"]
    if ratio is None:
        if cell["to_value"] != 0 or cell["of_value"] is None or cell["of_value"] < 0:
            judgement.missing.append(cell)
            return
        if better == "higher" and not cell["of_value"]:
            return  # no work on either side is no loss, but cannot pass a report by itself
        ratio = inf if cell["of_value"] else 1
    judgement.judged += better != UNKNOWN
    loss = {"higher": 1 - ratio, "lower": ratio - 1, UNKNOWN: abs(ratio - 1)}[better]
    if loss <= judgement.max_regression + ROUNDING:
        return
    may_be_noise = _may_be_noise(cell)
    if may_be_noise and loss < LARGE_LOSS - ROUNDING:
        judgement.maybe_noise.append(cell)
    elif better == UNKNOWN:
        judgement.unknown_direction.append(cell)
    elif may_be_noise:
        judgement.undecided.append({**cell, "more_runs": more_runs(cell)})
    else:
        judgement.regressions.append(cell)


def _may_be_noise(cell: dict[str, Any]) -> bool:
    if cell["verdict"] not in ("equivalent", "inconclusive"):
        return False
    if None in (cell["low"], cell["high"], cell["q"]):
        return True
    # A change can be too small for its table's thresholds, yet real, and over the limit.
    same_side = cell["low"] > 1 if cell["value"] > 1 else cell["high"] < 1
    return not (cell["q"] <= ALPHA and same_side)


def more_runs(cell: dict[str, Any]) -> int:
    """Estimate how many more runs a side would tell this change from noise, if both stay as they are."""
    runs = cell.get("processes", cell["n"])  # more iterations of one process would not help
    if not (cell["low"] and cell["high"] and cell["value"] and cell["p"]):
        return int(max(runs, ENOUGH_RUNS - runs))
    normal = NormalDist()
    # Student's quantile, by a series, for freedom between that of one side and that of both.
    freedom = inf if "processes" in cell else max(1.5 * (runs - 1), 1)
    error = log(cell["high"] / cell["low"]) / 2 / (1.96 + 2.4 / freedom + 3 / freedom**2 + 4 / freedom**3)
    needed = normal.inv_cdf(1 - ALPHA / 2 * cell["p"] / cell["q"])  # stricter in a table of many ratios
    total = runs * ((needed + normal.inv_cdf(POWER)) * error / log(cell["value"])) ** 2 + needed**2 / 4
    return int(max(ceil(total) - runs, 1))
