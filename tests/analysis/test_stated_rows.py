"""Warm-ups, seeds, and the order of pre-releases and branches."""

import polars as pl
import pytest

from reports.analysis.ordering import ordered
from tests.analysis.reporting import csv, table, values

COMPARE = "compare: {along: build, base: old}"


def warmed(column, warm, measured):
    times = {"old": (900, 100, 100), "new": (300, 150, 150)}
    marks = (warm, *measured)
    return csv(
        f"build,{column},time_ms", [(b, *pair) for b in times for pair in zip(marks, times[b], strict=True)]
    )


@pytest.mark.parametrize(
    ("column", "warm", "measured"),
    [
        ("warmup", "true", ("false", "false")),
        ("is_warm_up", "1", ("0", "0")),
        ("phase", "Warm-up", ("run", "run")),
        ("iteration", "warmup", (1, 2)),
    ],
)
def test_warmups_are_left_out_unless_a_block_asks_for_them(column, warm, measured):
    data = warmed(column, warm, measured)
    assert values(table(COMPARE, data), "ratio", of="new") == pytest.approx([1.5])
    asked = table(f"{COMPARE}; where: {{{column}: '{warm}'}}", data)
    assert values(asked, "ratio", of="new") == pytest.approx([1 / 3])


def test_placing_the_flag_shows_the_warmups():
    assert len(values(table(f"{COMPARE}; rows: [warmup]", warmed("warmup", "yes", ("no", "no"))))) == 4


@pytest.mark.parametrize(("settings", "count"), [((1, 1, 1), 2), ((0, 1, 5), 6)])
def test_a_number_of_warmups_is_a_setting(settings, count):
    assert len(values(table(COMPARE, warmed("warmup", settings[0], settings[1:])))) == count


def test_seeds_are_pooled_unless_placed():
    scores = {"old": (0.9, 0.84, 0.87), "new": (0.84, 0.9, 0.87)}
    data = csv("build,seed,accuracy", [(b, *pair) for b in scores for pair in enumerate(scores[b])])
    assert values(table(COMPARE, data), "ratio", of="new") == pytest.approx([1])
    assert len(values(table(f"{COMPARE}; rows: [seed]", data), "ratio", of="new")) == 3


@pytest.mark.parametrize(
    "versions",
    [
        "1.9.2 2.0.0.dev1 2.0.0a1 2.0.0a10 2.0.0b1 2.0.0rc1 2.0.0 2.0.0.post1",
        "5.0.0-M1 5.0.0-RC1 5.0.0-SNAPSHOT 5.0.0",
        "1.1.1 1.1.1a 1.1.1b",
        "v1.9 v1.10 HEAD",
        "9.9 9.10 main",
        "baseline 1.9.0 1.10.0 my-fix",
    ],
)
def test_prereleases_come_before_their_release_and_branches_after(versions):
    assert ordered("version", pl.Series(versions.split()[::-1]), None) == versions.split()
