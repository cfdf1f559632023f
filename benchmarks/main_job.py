"""Times the main job on the embedded server: `python -m benchmarks.main_job [ROWS]`."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from tests.running import embedded_site

RUNS = 7
ROWS_PER_TEST = 100  # 4 thread counts, 5 configs, 5 repeats


def results(rows: int, seed: int) -> bytes:
    frame = pl.DataFrame({"test": [f"test-{number}" for number in range(rows // ROWS_PER_TEST)]})
    for name, values in {"threads": [1, 2, 4, 8], "config": list("ABCDE"), "run": [1, 2, 3, 4, 5]}.items():
        frame = frame.join(pl.DataFrame({name: values}), how="cross")
    noise = np.random.default_rng(seed).lognormal(0, 0.02, (3, frame.height))
    measured = {"qps": 10_000 * noise[0], "p99_ms": 5 * noise[1], "cpu": 50 * noise[2]}
    return (
        frame.with_columns(**{name: values.round(2) for name, values in measured.items()})
        .write_csv()
        .encode()
    )


def main(rows: int) -> None:
    seconds = []
    with tempfile.TemporaryDirectory() as folder, embedded_site(Path(folder)) as site:
        client = site.client("benchmark")
        for run in range(RUNS):
            data, project = results(rows, run), f"/projects/p{run}"
            start = time.perf_counter()
            client.post(f"{project}/datasets/runs/uploads", data=data).raise_for_status()
            status = client.get(f"{project}/reports/runs-overview?wait=600").json()["status"]
            seconds.append(time.perf_counter() - start)
            if status != "ready":
                raise SystemExit(f"the report is {status}")
    median = statistics.median(seconds)
    print(f"{rows:,} rows to a ready overview: median {median:.2f} s, first {seconds[0]:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
