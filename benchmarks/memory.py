"""Peak resident memory, as Linux keeps it for each process."""

import re
from contextlib import suppress
from pathlib import Path

PROCESSES = Path("/proc")


def family(pid: int) -> list[int]:
    """A process and its descendants."""
    children: list[int] = []
    for listed in PROCESSES.glob(f"{pid}/task/*/children"):
        with suppress(OSError):  # the thread has ended
            children += map(int, listed.read_text().split())
    return [pid, *(each for child in children for each in family(child))]


def peak_megabytes(pids: list[int]) -> float | None:
    """The most that any one of them has held since it started."""
    peaks = []
    for pid in pids:
        with suppress(OSError):
            peaks += re.findall(r"VmHWM:\s+(\d+) kB", (PROCESSES / f"{pid}/status").read_text())
    return max(map(int, peaks)) * 1024 / 1e6 if peaks else None
