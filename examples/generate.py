"""Writes the generated examples' data. Every number is made up, and so is the database, Exampledb."""

import random
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from math import exp, prod
from pathlib import Path

Row = tuple[str | int | float, ...]
noise = random.Random()

# Queries per second in version 1.0, and the CPU that an operation takes in 2.0 and 3.0 against that.
TESTS = {
    "point-query": (480_000, 0.96, 0.81),
    "point-query-hot": (96_000, 0.72, 0.61),
    "random-points": (24_000, 1.01, 0.99),
    "range-covered": (310_000, 1.12, 1.38),
    "range-not-covered": (88_000, 1.08, 1.21),
    "range-sum": (41_000, 1.00, 1.02),
    "insert": (72_000, 0.88, 0.70),
    "update-index": (19_000, 0.64, 0.52),
    "delete": (65_000, 0.98, 0.93),
}


def about(value: float, spread: float) -> float:
    return value * exp(noise.gauss(0, spread))


def versions() -> Iterator[Row]:
    yield "test", "version", "qps", "cpu/op (us)", "cs/op", "write/op (kB)"
    for test, (qps, *costs) in TESTS.items():
        writes = not any(word in test for word in ("point", "range"))
        for version, cost in zip(("1.0", "2.0", "3.0"), (1, *costs), strict=True):
            cpu, written = about(32e6 / qps * cost, 0.01), about(6 * cost, 0.03) if writes else 0
            yield (
                test,
                version,
                round(about(qps / cost, 0.01)),
                round(cpu, 1),
                round(about(2.5, 0.01), 2),
                round(written, 1),
            )


def steps() -> Iterator[Row]:
    yield "engine", "config", "rate", "ips", "qps"
    # The most inserts a second that each sustains, and its queries a second when there are none.
    limits = {
        ("btree", "btree-small-log"): (620, 7000),
        ("btree", "btree-big-log"): (1500, 7000),
        ("lsm", "lsm-2-jobs"): (1400, 5000),
        ("lsm", "lsm-8-jobs"): (4000, 5600),
    }
    for (engine, config), (most, qps) in limits.items():
        for rate in (100, 500, 1000):
            ips = min(rate, about(most, 0.02))
            yield engine, config, rate, round(ips), round(about(qps / (1 + ips / 1500), 0.01))


def histogram() -> Iterator[Row]:
    bounds = {"256us": 0.256, "1ms": 1, "4ms": 4, "16ms": 16, "64ms": 64, "256ms": 256, "1s": 1000}
    yield "flush", "client", *bounds
    for flush, median_ms, stalls in (
        ("in bursts", 0.45, 0.012),
        ("paced", 0.6, 0.0002),
        ("each commit", 2.2, 0),
    ):
        for client in range(1, 5):
            times = [
                about(60, 0.6) if noise.random() < stalls else about(median_ms, 0.6) for _ in range(20_000)
            ]
            buckets = [next(name for name, bound in bounds.items() if time <= bound) for time in times]
            yield flush, client, *map(buckets.count, bounds)


def history() -> Iterator[Row]:
    yield "test", "version", "run", "qps"
    # Queries per second, the noise between runs, the first release at a new level, and that level.
    tests = {
        "read": (52_000, 0.01, 99, 1),
        "scan": (8_400, 0.012, 9, 0.86),
        "write": (21_000, 0.015, 5, 1.12),
        "compact": (900, 0.07, 99, 1),
    }
    for test, (qps, spread, arrival, level) in tests.items():
        for release in range(14):
            for run in range(1, 6):
                yield (
                    test,
                    f"4.{release}",
                    run,
                    round(about(qps * (level if release >= arrival else 1), spread)),
                )


def nightly() -> Iterator[Row]:
    yield "commit", "branch", "date", "test", "qps"
    # Each new level by its first night: a loss that was reverted, a gain, and a loss that lasts.
    changes = {
        "insert": {25: 0.8, 37: 1.25},
        "range-sum": {48: 1.3},
        "update-index": {78: 0.7},
        "delete": {78: 0.85},
    }
    runs = [(night, "main") for night in range(90)] + [(89, "pr-412")]
    for night, branch in runs:
        commit, machine = f"{noise.getrandbits(28):07x}", about(1, 0.02)
        day = date(2026, 9, 1) + timedelta(days=night)
        for test, (qps, *_) in TESTS.items():
            level = prod(by for first, by in changes.get(test, {}).items() if night >= first)
            level *= 0.75 if (branch, test) == ("pr-412", "point-query") else 1
            hour = "02" if branch == "main" else "14"
            yield commit, branch, f"{day}T{hour}:00:00Z", test, round(about(qps * level * machine, 0.01))


def stalls() -> Iterator[Row]:
    yield "time", "default", "throttled"
    for second in range(1, 3601):
        warm = 1 - 0.7 * exp(-second / 40)
        stall = 0.04 if second % 1100 in (900, 901, 902) else 1
        yield second, round(about(9200 * warm * stall, 0.02)), round(about(8500 * warm, 0.015))


def text_of(kind: Callable[[], Iterator[Row]]) -> str:
    noise.seed(f"{kind.__name__}/generated.csv")
    return "".join(",".join(map(str, row)) + "\n" for row in kind())


if __name__ == "__main__":
    for kind in (versions, steps, histogram, history, nightly, stalls):
        (Path(__file__).parent / kind.__name__ / "generated.csv").write_text(text_of(kind))
