"""The least work that gives the ratios. It imports only polars, so that its memory is a floor too."""

import time
from pathlib import Path

import polars as pl

METRICS = ("qps", "p99_ms", "cpu")
ROW = ("test", "threads")
BASELINE = "A"


def centres(rows: pl.DataFrame) -> pl.DataFrame:
    logarithms = rows.with_columns(pl.col(METRICS).log())
    return logarithms.group_by(*ROW, "config").agg(pl.col(METRICS).mean()).with_columns(pl.col(METRICS).exp())


def ratios(rows: pl.DataFrame) -> pl.DataFrame:
    folded, is_baseline = centres(rows), pl.col("config") == BASELINE
    paired = folded.filter(~is_baseline).join(folded.filter(is_baseline), on=ROW, suffix="_base")
    return paired.select(*ROW, "config", *(pl.col(name) / pl.col(f"{name}_base") for name in METRICS))


def seconds_for_csv(path: Path) -> float:
    start = time.perf_counter()
    ratios(pl.read_csv(path))
    return time.perf_counter() - start


def seconds_for_parquet(blobs: list[bytes]) -> float:
    start = time.perf_counter()
    ratios(pl.scan_parquet(blobs).collect())
    return time.perf_counter() - start
