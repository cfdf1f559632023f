"""`python -m benchmarks`."""

import argparse
import io
import os
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, redirect_stdout
from functools import cache, partial
from pathlib import Path

from benchmarks import setups, summary
from benchmarks.lines import (
    beside_lnt,
    busy_people,
    crowded_site,
    growth,
    large_report,
    many_charts,
    many_uploads,
    million_rows,
    nightly,
    readers,
    stalls,
    whole_folder,
    wide_table,
)
from benchmarks.runs import SETUPS, Runs
from benchmarks.targets import LINES
from benchmarks.trial import Plan, Trial, say
from tests.running import CHECKOUT
from tests.system.services import Postgres, throwaway_postgres

SAVED_RUNS = CHECKOUT / "examples/performance/runs.csv"
PAGE = CHECKOUT / "docs/performance.md"
REPEATS = 5
Measures = dict[tuple[int, ...], Callable[[Trial], None]]
# Each group gets a new site. Peak memory counts from a site's start, so line 1 is first in its group.
GROUPS: list[Measures] = [
    {
        (1, 2): million_rows.measure,
        (3, 4): beside_lnt.measure,
        (5,): wide_table.measure,
        (6,): many_uploads.measure,
        (7,): readers.measure,
        (8,): many_charts.measure,
    },
    {(9,): crowded_site.measure},
    {(10,): nightly.measure},
    {(11,): busy_people.measure},
    {(12,): stalls.measure},
    {(13,): large_report.measure_workers, (14,): large_report.measure_saves},
    {(15,): whole_folder.measure},
    {(16,): growth.measure},
]


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description="Measure the site beside its yardsticks. A run that leaves the first four options alone "
        "rewrites the figures in docs/performance.md and examples/performance/.",
    )
    parser.add_argument(
        "--lines", type=int, nargs="+", choices=LINES, default=LINES, metavar="N", help=f"1 to {LINES[-1]}"
    )
    parser.add_argument("--setup", choices=SETUPS, help="default: both")
    parser.add_argument("--repeats", type=int, default=REPEATS, help=f"default: {REPEATS}")
    parser.add_argument("--scale", type=float, default=1, help="a factor on every size, such as 0.1")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the raw runs there")
    parser.add_argument(
        "--save",
        action=argparse.BooleanOptionalAction,
        help="whether to rewrite the figures that were measured",
    )
    options = parser.parse_args(words)
    if options.repeats < 1 or not 0 < options.scale <= 10:
        parser.error("--repeats must be 1 or more, and --scale above 0 and at most 10")
    if options.save and options.scale != 1:
        parser.error("--save needs the full scale")
    if options.csv and not options.csv.parent.is_dir():
        parser.error(f"--csv: there is no folder {options.csv.parent}")
    if options.save is None:
        chosen = (sorted(set(options.lines)), options.setup, options.repeats, options.scale)
        options.save = chosen == (LINES, None, REPEATS, 1)
    return options


def measure(options: argparse.Namespace, runs: Runs) -> bool:
    """Whether every line ran, and got the right answers."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="benchsite-benchmark-")))
        plan = Plan(options.repeats, options.scale, scratch)

        @cache
        def postgres() -> Postgres:
            return stack.enter_context(throwaway_postgres(setups.program("initdb"), durable=True))

        def start(setup: str, cores: int = 0) -> AbstractContextManager[setups.RunningSite]:
            return setups.production(postgres(), cores) if setup == "production" else setups.embedded(cores)

        outcomes = []
        for setup in [options.setup] if options.setup else SETUPS:
            for group in GROUPS:
                if chosen := {
                    lines: each for lines, each in group.items() if set(lines) & set(options.lines)
                }:
                    with start(setup) as site:
                        outcomes += [
                            _attempt(*each, Trial(plan, setup, site, partial(start, setup)), runs)
                            for each in chosen.items()
                        ]
        if {3, 4} & set(options.lines):
            try:
                beside_lnt.measure_peer(plan, postgres(), runs)
            except Exception:
                say(traceback.format_exc())
                return False
    return all(outcomes)


def _attempt(lines: tuple[int, ...], work: Callable[[Trial], None], trial: Trial, runs: Runs) -> bool:
    """A line that fails gives no figure, and does not stop the others."""
    say(f"{trial.setup}, line {' and '.join(map(str, lines))}")
    start = time.monotonic()
    try:
        work(trial)
    except Exception:
        say(traceback.format_exc())
        if "Traceback" in (log := trial.site.site.server.log):
            say(f"The server's log ends:\n{log[log.rindex('Traceback') :][-1500:]}")
        return False
    runs.update(trial.runs)
    say(f"  done in {time.monotonic() - start:.0f} s")
    return True


def save(runs: Runs, machine: str) -> None:
    saved = Runs.read(SAVED_RUNS) if SAVED_RUNS.exists() else Runs()
    saved.update(runs)
    saved.write(SAVED_RUNS)
    figures = f"{machine}\n\n{summary.expectations(Runs.read(SAVED_RUNS))}"
    PAGE.write_text(summary.with_figures(PAGE.read_text(encoding="utf-8"), figures), encoding="utf-8")
    say(f"Rewrote {SAVED_RUNS.relative_to(CHECKOUT)} and {PAGE.relative_to(CHECKOUT)}.")


def main() -> int:
    options, runs, machine = parse(sys.argv[1:]), Runs(), summary.hardware(os.getloadavg()[0])
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    try:
        with redirect_stdout(io.StringIO()):  # each server's log is printed as it stops
            is_sound = measure(options, runs)
    except FileNotFoundError as missing:
        sys.exit(str(missing))
    except KeyboardInterrupt:
        is_sound = False
    print(f"\n{machine}\n\n{summary.tables(runs)}\n")
    if options.scale != 1:
        print(f"Every size was {options.scale:g} times that named. The targets are for the full size.")
    if options.csv:
        runs.write(options.csv)
    if not is_sound:
        say("A line failed or was interrupted, so nothing was saved.")
    elif options.save:
        save(runs, machine)
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
