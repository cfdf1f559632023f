"""Line 5: a 500 x 60 table in Chromium, until its last cell is painted after a jump there."""

from benchmarks import answers, browser, data, floor
from benchmarks.setups import visitor
from benchmarks.trial import Trial, fresh_seed

ROWS = 500
COLUMNS = len(data.THREADS) * len(data.CONFIGS) * len(data.TYPICAL)
REPORT = "# A wide table\n\n" + data.block("table", "rows: [test]", "cols: [metric, threads, config]")
STATIC_HEAD = (
    '<!doctype html><meta charset="utf-8"><title>A wide table</title>'
    "<style>table { font: 13px sans-serif; text-align: right; white-space: nowrap }</style>"
)


def measure(trial: Trial) -> None:
    site, tests, path = trial.site, trial.plan.scaled(ROWS), trial.plan.scratch / "table.html"
    with browser.chromium() as chromium:
        for _ in range(trial.plan.slow_repeats):
            project, rows = site.new_project(), data.results(tests, fresh_seed())
            last = floor.centres(rows.tail(len(data.RUNS)))[floor.METRICS[-1]].item()
            site.upload(project, data.csv(rows))
            report = site.publish(project, REPORT)
            site.settle(project)
            for view, seconds, text in browser.views(
                chromium, site.site.url + report, f"lastCell({COLUMNS})"
            ):
                answers.check_shown(text, last)
                trial.measured(f"500 x 60 table, {view}", seconds)

            _, whole = site.view(visitor(), f"{report}/tables/main")
            table = whole[whole.index("<table") : whole.rindex("</table>")]
            answers.expect(table.count("<td data-cell") == tests * COLUMNS, "the whole table lacks cells")
            path.write_text(f"{STATIC_HEAD}{table}</table>", encoding="utf-8")
            for view, seconds, text in browser.views(chromium, path.as_uri(), f"lastCell({COLUMNS})"):
                answers.check_shown(text, last)
                trial.yardstick(f"500 x 60 table, {view}", seconds)
