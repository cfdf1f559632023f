"""How often unchanged code is called `changed`, and a 25% loss is found, on real results.

python -m benchmarks.verdicts jmh FOLDER     the `timeseries` folder of icpe-data-challenge-jmh
python -m benchmarks.verdicts METRIC FILE... six or more outputs of one suite, run on unchanged code
"""

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from reports.analysis.compute import compute
from reports.analysis.language.document import parse
from results.formats.combine import combine_files
from results.formats.options import parse_options
from results.formats.reader import read
from results.formats.rows import Rows, dim_column, metric_column, optional_columns

DRAWS = 20
LOSS = 1.25
WARM_UP, ITERATIONS, SAMPLES = 1000, 10, 10  # a sample of the JMH data is 100 ms
BLOCK = "```table\nid: t\nfrom: d\nmetrics: [{}]\ncompare: {{along: side, base: old}}\n```"
Reader = Callable[[int, str], Rows]  # the results of one process, under the label of a side


def jmh_reader(folder: Path) -> Reader:
    """Writes each fork's iterations as JMH would, had it run only that fork."""
    series = np.array([json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))])
    measured = series[:, :, WARM_UP : WARM_UP + ITERATIONS * SAMPLES]
    iterations = measured.reshape(len(series), -1, ITERATIONS, SAMPLES).mean(axis=3)

    def rows(fork: int, side: str) -> Rows:
        entries = [
            {
                "benchmark": f"b{number}",
                "mode": "avgt",
                "primaryMetric": {"score": each.mean(), "scoreUnit": "s/op", "rawData": [each.tolist()]},
            }
            for number, each in enumerate(iterations[:, fork])
        ]
        return labelled(json.dumps(entries).encode(), side)

    return rows


def labelled(data: bytes, side: str) -> Rows:
    return read(data, options=parse_options([("label", f"side={side}")]))


def ratios(files: list[Rows], metric: str, slowed: list[str]) -> pl.DataFrame:
    """The ratio cells, with the `slowed` tests taking LOSS times as long on the new side."""
    dataset = combine_files([(f"run{number}", rows) for number, rows in enumerate(files)])
    is_slowed = (pl.col(dim_column("side")) == "new") & pl.col(dim_column("test")).is_in(slowed)
    times = pl.col(metric_column(metric)) * pl.when(is_slowed).then(LOSS).otherwise(1)
    dataset = replace(dataset, frame=dataset.frame.with_columns(times))
    table = compute(parse(BLOCK.format(metric)), {"d": dataset}).tables["t"]
    tests = pl.Series(table.axes["test"].levels).gather(table.cells[dim_column("test")])
    return table.cells.with_columns(slowed=tests.is_in(slowed)).filter(kind="ratio")


def measure(reader: Reader, processes: int, metric: str) -> None:
    both = {side: [reader(number, side) for number in range(processes)] for side in ("old", "new")}
    tests = both["old"][0].frame[dim_column("test")].unique(maintain_order=True).to_list()
    changed = pl.col("verdict") == "changed"
    alone = ((pl.col("p") <= 0.05) & ((pl.col("value") - 1).abs() >= 0.02)).fill_null(False)
    found = (changed & (pl.col("direction") == "worse")).filter("slowed")
    print(f"{len(tests)} tests. Processes a side: changed as independent runs; changed, and alone; ", end="")
    print("losses found in all tests, and in every tenth")
    for count in (1, 3):
        random, shares = np.random.default_rng(count), []
        for draw in range(DRAWS):
            drawn = random.permutation(processes)[: 2 * count]
            files = [both["old" if place < count else "new"][each] for place, each in enumerate(drawn)]
            apart = [replace(rows, frame=rows.frame.drop(optional_columns(rows.frame))) for rows in files]
            same = ratios(files, metric, [])
            cases = [
                (ratios(apart, metric, []), changed),
                (same, changed),
                (same, alone),
                (ratios(files, metric, tests), found),
                (ratios(files, metric, tests[draw % min(10, len(tests)) :: 10]), found),
            ]
            shares.append([cells.select(which.mean()).item() for cells, which in cases])
        print(count, *(f"{share:.1%}" for share in np.mean(shares, axis=0)))


def main(what: str, *paths: str) -> None:
    if what == "jmh":
        measure(jmh_reader(Path(paths[0])), 10, "average_time")
    else:
        measure(lambda number, side: labelled(Path(paths[number]).read_bytes(), side), len(paths), what)


if __name__ == "__main__":
    main(*sys.argv[1:])
