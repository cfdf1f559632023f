"""Resident memory and CPU time, as Linux keeps them for each process."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median_high

PROCESSES = Path("/proc")
SAMPLE_SECONDS = 0.2


def family(pid: int) -> list[int]:
    """A process and its descendants."""
    children: list[int] = []
    for listed in PROCESSES.glob(f"{pid}/task/*/children"):
        with suppress(OSError):  # the thread has ended
            children += map(int, listed.read_text().split())
    return [pid, *(each for child in children for each in family(child))]


def peak_megabytes(pids: list[int]) -> float | None:
    """The most that any one of them has held since it started, or since `growth_from_now`."""
    return max(_status(pids, "VmHWM"), default=None)


def megabytes(pids: list[int]) -> float:
    """What they hold together."""
    return sum(_status(pids, "VmRSS"))


def growth_from_now(processes: Callable[[], list[int]]) -> Callable[[], float]:
    """Gives the sum of each process's peak over what it holds now. Samples would miss a short peak.

    One that starts meanwhile is held against the median of the others, since starting is a fixed cost.
    """
    idle = {pid: megabytes([pid]) for pid in processes()}
    for pid in idle:
        with suppress(OSError):
            (PROCESSES / f"{pid}/clear_refs").write_text("5")  # which resets the peak
    usual = median_high(idle.values())
    return lambda: sum(max((peak_megabytes([pid]) or 0) - idle.get(pid, usual), 0) for pid in processes())


def cpu_seconds(pids: list[int]) -> dict[int, float]:
    found = {}
    for pid in pids:
        with suppress(OSError):
            user, system = (PROCESSES / f"{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            found[pid] = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return found


@contextmanager
def sampling(measure: Callable[[], float]) -> Iterator[list[float]]:
    samples, stop = [measure()], threading.Event()

    def sample() -> None:
        while not stop.wait(SAMPLE_SECONDS):
            samples.append(measure())

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        stop.set()


def _status(pids: list[int], field: str) -> list[float]:
    found = []
    for pid in pids:
        with suppress(OSError):
            found += re.findall(rf"{field}:\s+(\d+) kB", (PROCESSES / f"{pid}/status").read_text())
    return [int(each) * 1024 / 1e6 for each in found]
