"""The figures in docs/statistics.md: `python -m tests.analysis.simulation`."""

import numpy as np

from reports.analysis.language.spec import Thresholds
from reports.analysis.stats.changes import steps
from tests.analysis.reporting import cells, csv, table

CELLS = 400


def verdicts(seed, real, repeats=5, noise=0.02, drift=0.0):
    """Of the cells called `changed`: how many are false, and how many are among the `real` 10% changes."""
    random = np.random.default_rng(seed)
    runs = 1000 * np.exp(
        random.normal(0, noise, (CELLS, 2, repeats)) + random.normal(0, drift, (CELLS, 2, 1))
    )
    runs[:real, 1] *= 1.1
    rows = [(f"t{test}", "AB"[side], run, qps) for (test, side, run), qps in np.ndenumerate(runs)]
    changed = cells(table("compare: config", csv("test,config,run,qps", rows)), "ratio", verdict="changed")
    found = sum(int(each["dims"]["test"][1:]) < real for each in changed)
    return len(changed) - found, found


def share_with_a_change_point(length, step, trials, series=1, noise=0.02):
    """Without a step: series with any change point. With one: those where it is found in the right place."""
    random, hits = np.random.default_rng(length), 0
    for _ in range(trials):
        logs = random.normal(0, noise, length)
        logs[length // 2 :] += np.log1p(step)
        starts = [start for start, _ in steps(logs, Thresholds(), length * series)]
        hits += length // 2 in starts if step else bool(starts)
    return hits / trials


def main():
    print("real changes, repeats, drift: false cells per table, share of the real ones found")
    for real, repeats, drift in [
        (0, 5, 0),
        (1, 5, 0),
        (20, 5, 0),
        (40, 5, 0),
        (20, 3, 0),
        (20, 10, 0),
        (0, 5, 0.02),
    ]:
        false, found = np.mean([verdicts(seed, real, repeats, drift=drift) for seed in range(100)], axis=0)
        print(f"{real}, {repeats}, {drift:.0%}: {false:.2f}, {found / max(real, 1):.0%}")
    print("points: false alarms; drops of 5%, 10% and 20% found; a drop of 10% found among 30 series")
    for length in (6, 10, 15, 30, 100):
        found = [share_with_a_change_point(length, step, 500) for step in (-0.05, -0.1, -0.2)]
        found.append(share_with_a_change_point(length, -0.1, 500, series=30))
        print(
            f"{length}: {share_with_a_change_point(length, 0, 5000):.2%};", *(f"{each:.0%}" for each in found)
        )


if __name__ == "__main__":
    main()
