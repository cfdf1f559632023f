"""Line 8: the first screen of a report of 700 charts over a million points."""

import time

import numpy as np
import polars as pl
from playwright.sync_api import Browser

from benchmarks import answers, browser, data
from benchmarks.targets import CHART_SHAPES
from benchmarks.trial import Trial, fresh_seed, say

CHARTS, POINTS_EACH = 700, 1429
LINE = ("type: line", "x: time")
LEAST_INK = 100  # pixels


def measure(trial: Trial) -> None:
    site, charts = trial.site, trial.plan.scaled(CHARTS)
    blocks = [
        data.block("chart", f"where: {{test: {name}}}", *LINE, name=name)
        for name in map(data.name_of_test, range(charts))
    ]
    shapes = dict(
        zip(CHART_SHAPES, ["\n".join(blocks), data.block("chart", "facet: [test]", *LINE)], strict=True)
    )
    with browser.chromium() as chromium:
        for _ in range(trial.plan.slow_repeats):
            project, rows = site.new_project(), data.samples(charts, POINTS_EACH, fresh_seed())
            site.upload(project, data.csv(rows))
            # The yardstick has data of its own, so that it shares no cached chart with the others.
            lone_project, lone_rows = site.new_project(), data.samples(1, POINTS_EACH, fresh_seed())
            site.upload(lone_project, data.csv(lone_rows))
            lone = site.publish(lone_project, f"# Charts\n\n{blocks[0]}")
            reports = {}
            for shape, source in shapes.items():
                start = time.perf_counter()
                reports[shape] = site.publish(project, f"# Charts\n\n{source}", shape.replace(" ", "-"))
                say(f"  {shape}: computed in {time.perf_counter() - start:.1f} s")
            site.settle(lone_project)
            site.settle(project)

            one_chart = _first_screens(chromium, site.site.url + lone, lone_rows)
            for shape, report in reports.items():
                for view, seconds in _first_screens(chromium, site.site.url + report, rows).items():
                    trial.measured(f"{shape}, {view}", seconds)
                    trial.yardstick(f"{shape}, {view}", one_chart[view])


def _first_screens(chromium: Browser, url: str, rows: pl.DataFrame) -> dict[str, float]:
    times = {}
    for view, seconds, charts in browser.views(chromium, url, "firstScreenOfCharts()"):
        times[view] = seconds
        for number, chart in enumerate(charts):
            wanted = rows["qps"].slice(number * POINTS_EACH, POINTS_EACH)
            is_same = len(chart["points"]) == POINTS_EACH and np.allclose(chart["points"], wanted)
            answers.expect(is_same, f"chart {number + 1} has other points than were uploaded")
            answers.expect(chart["ink"] >= LEAST_INK, f"chart {number + 1} is blank")
    return times
