"""What is measured, against what, and whether it is good enough."""

from dataclasses import dataclass
from typing import Literal

SECONDS, MEGABYTES, COUNT = "seconds", "memory_mb", "count"


@dataclass(frozen=True)
class Target:
    line: int
    figure: str
    yardstick: str
    rule: Literal["at most", "faster", "same"]
    times: float = 1
    unit: str = SECONDS

    def __str__(self) -> str:
        texts = {"at most": f"≤ {self.times:g}×", "faster": f"≥ {self.times:g}× faster", "same": "the same"}
        return texts[self.rule]

    def ratio(self, measured: float, yardstick: float) -> float | None:
        above, below = (yardstick, measured) if self.rule == "faster" else (measured, yardstick)
        return above / below if below else None

    def is_met(self, measured: float, yardstick: float) -> bool:
        if self.rule == "same":
            return measured == yardstick
        if self.rule == "faster":
            return measured * self.times <= yardstick
        return measured <= yardstick * self.times


def bystander_figures(work: str) -> tuple[str, str, str]:
    return f"{work}: p95 of a reader", f"{work}: p95 of /healthz", f"{work}: the site's memory"


def bystander_targets(line: int, work: str, memory_times: float = 2) -> list[Target]:
    page, probe, memory = bystander_figures(work)
    return [
        Target(line, page, "idle", "at most", 3),
        Target(line, probe, "idle page", "at most", 3),  # its own millisecond is less than a time slice
        Target(line, memory, "idle", "at most", memory_times, MEGABYTES),
    ]


VIEWS = ("first view", "repeated view")
CHART_SHAPES = ("700 chart blocks", "700 facets")
CROWDED_PAGES = (
    "project list",
    "project page",
    "search for a common word",
    "search for a rare word",
    *(f"1,000 comments, {view}" for view in VIEWS),
)
ABANDONED_EXPORTS, VARIED_EXPORTS, TYPING = "30 abandoned exports", "30 different exports", "30 previews"
QUICK_SAVES = "six quick saves"

TARGETS = {
    target.figure: target
    for target in (
        Target(1, "1 million rows to ratios", "floor", "at most", 6),
        Target(1, "largest process", "floor", "at most", 2, MEGABYTES),
        Target(2, "ten times the rows", "100,000 rows", "at most", 12),
        Target(3, "upload of 10,000 values", "LNT", "faster", 100),
        *(Target(4, f"comparison page, {view}", "LNT", "faster", 50) for view in VIEWS),
        *(Target(5, f"500 x 60 table, {view}", "static file", "at most", 1.5) for view in VIEWS),
        Target(6, "2,000th upload to a ready report", "floor", "at most", 3),
        Target(6, "2,000th upload", "tenth upload", "at most", 1.5),
        Target(7, "p95 of 50 readers during a job", "no job", "at most", 3),
        Target(7, "errors of 50 readers", "none", "same", unit=COUNT),
        *(
            Target(8, f"{shape}, {view}", "one chart", "at most", 2)
            for shape in CHART_SHAPES
            for view in VIEWS
        ),
        *(Target(9, page, "ten of each", "at most", 2) for page in CROWDED_PAGES),
        *(Target(9, f"{page}: queries", "ten of each", "same", unit=COUNT) for page in CROWDED_PAGES),
        Target(10, "1,000th night", "30th night", "at most", 2),
        Target(10, "database after 1,000 nights", "limit", "at most", 1, MEGABYTES),
        *(
            each
            for work in (ABANDONED_EXPORTS, VARIED_EXPORTS, TYPING)
            for each in bystander_targets(11, work)
        ),
        *bystander_targets(12, "24 slow readers"),
        *bystander_targets(12, "16 large uploads at once", memory_times=3),
        Target(13, "40 heavy blocks on two cores", "one core", "faster", 1.6),
        Target(14, f"{QUICK_SAVES}: the last one's report", "one save", "at most", 1.5),
        Target(14, f"{QUICK_SAVES}: another project's report", "idle", "at most", 10),
        *bystander_targets(14, QUICK_SAVES),
        Target(15, "253 MB folder to a ready overview", "tar czf", "at most", 4),
        *(
            Target(16, f"ten times the {what}{figure}", "a tenth", "at most", 12, unit)
            for what in ("files", "runs", "findings")
            for figure, unit in (("", SECONDS), (": the site's memory", MEGABYTES))
        ),
    )
}
LINES = sorted({target.line for target in TARGETS.values()})
