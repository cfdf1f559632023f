"""A series over time: the description that `series-chart.js` draws, and small lines for lists."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reports.analysis.groups import Floats
from reports.analysis.history.judging import NO_FILE, results_json
from reports.history.models import Change, Run, Series, among

CHART_RUNS, RUNS_AFTER = 120, 30  # of those, this many may follow the run that it is about
SPARK_RUNS, SPARK_WIDTH, SPARK_HEIGHT = 60, 120, 22


@dataclass(frozen=True)
class Chart:
    points: list[dict[str, Any]]
    earlier: Run | None  # a run for the next chart each way
    later: Run | None


def chart_of(series: Series, file: str, anchor: Run) -> Chart:
    """Return the main line around a run, which may itself be on a branch."""
    history = anchor.history
    line = history.runs.main_line(anchor.testbed).defer("values", "missing").exclude(pk=anchor.pk)
    after = list(line.since(anchor).oldest_first()[: RUNS_AFTER + 1])
    later = after.pop() if len(after) > RUNS_AFTER else None
    before = list(line.before(anchor).newest_first()[: CHART_RUNS - len(after)])
    earlier = before.pop() if len(before) + len(after) == CHART_RUNS else None
    runs = [*reversed(before), anchor, *after]

    notes, marks = defaultdict[str, list[str]](list), defaultdict[int, list[dict[str, str]]](list)
    for note in among(history.dataset.notes.order_by("pk"), "run", [run.slug for run in runs]):
        notes[note.run].append(note.text)
    for change in Change.objects.filter(series=series, file=file, testbed=anchor.testbed):
        marks[change.first_id].insert(0, {"kind": change.direction, "text": f"Finding {change.finding_id}"})
        if change.undone_by_id:
            marks[change.undone_by_id].append({"kind": "undone", "text": f"{change.finding_id} undone"})
    if not anchor.is_main_line:
        marks[anchor.pk].append({"kind": "branch", "text": anchor.branch})
    points = [
        {
            **_result_in(run, series, file),
            "name": str(run),
            "date": f"{run.ran_at:%Y-%m-%d %H:%M}",
            "branch": "" if run.is_main_line else run.branch,
            "url": run.get_absolute_url(),
            "is_anchor": run == anchor,
            "whole_run": run.whole_run,
            "marks": [*marks[run.pk], *({"kind": "note", "text": text} for text in notes[run.slug])],
        }
        for run in runs
    ]
    if later:
        later = (
            line.since(later).oldest_first()[CHART_RUNS - RUNS_AFTER - 1 :].first()
            or line.newest_first().first()
        )
    return Chart(points, earlier, later)


def _result_in(run: Run, series: Series, file: str) -> dict[str, Any]:
    own = run.judged[run.judged["series"] == series.key]
    own = own[[index == NO_FILE or run.files[index] == file for index in own["file"]]] if own.size else own
    found = results_json(own, run.files, {series.key: series.described}, [])
    return (
        {name: found[0][name] for name in ("value", "expected", "low", "high", "change", "verdict")}
        if found
        else {}
    )


def recent_values(run: Run, wanted: Iterable[tuple[int, str]]) -> Floats:
    """Return a row for each series and file, over the runs up to this one, with NaN for gaps."""
    line = run.history.runs.main_line(run.testbed).before(run).newest_first()
    runs = [*reversed(line.only("history", "files", "results")[: SPARK_RUNS - 1]), run]
    listed = list(wanted)
    keys = [key for key, _ in listed]
    values = np.full((len(listed), len(runs)), np.nan)
    rows = {each: index for index, each in enumerate(listed)}
    for column, each in enumerate(runs):
        own = each.judged[np.isin(each.judged["series"], keys)]
        for key, file, value in own[["series", "file", "value"]].tolist():
            if (row := rows.get((key, "" if file == NO_FILE else each.files[file]))) is not None:
                values[row, column] = value
    return values


def sparkline(values: Floats) -> str:
    """Return an SVG polyline's points. It spans a fifth of the level at least, so that quiet looks flat."""
    [columns] = np.nonzero(~np.isnan(values))
    known = values[columns]
    if known.size < 2:
        return ""
    middle = (known.max() + known.min()) / 2
    span = max(np.ptp(known), 0.2 * abs(middle)) or 1
    xs, ys = columns * SPARK_WIDTH / (len(values) - 1), SPARK_HEIGHT * (0.5 - (known - middle) / span)
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
