"""Runs a benchmark's process, and leaves none of its children behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

GRACE = 3  # seconds between asking a process to end and killing it


class _InterruptedError(Exception):
    pass


class Runner:
    def __init__(self) -> None:
        self.interrupted_by = 0  # a signal
        self._is_waiting = False

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Have a signal cut only the wait for a process, so that no file is left half written."""
        names = ["SIGINT", "SIGTERM", "SIGQUIT", "SIGBREAK"]
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # not `nohup`
            names.append("SIGHUP")
        handlers = {getattr(signal, name): self._interrupt for name in names if hasattr(signal, name)}
        if hasattr(signal, "SIGTSTP"):  # Ctrl-Z would stop the clock's reader, and not the benchmark
            handlers[signal.SIGTSTP] = lambda number, frame: None
        earlier = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def run(self, command: str | list[str], stdout: Path, stderr: Path) -> tuple[int, float] | None:
        """Return the exit status and the seconds that it took, or None if it was cut short."""
        environment = {name: text for name, text in os.environ.items() if name != "BENCHSITE_TOKEN"}
        with stdout.open("xb") as out, stderr.open("xb") as err:
            started = time.perf_counter()
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                env=environment,
                start_new_session=True,
            )
        ending = None
        with suppress(_InterruptedError):
            self._is_waiting = True
            if not self.interrupted_by:
                ending = process.wait(), time.perf_counter() - started
            self._is_waiting = False
        self._is_waiting = False
        _end(process)
        return None if self.interrupted_by else ending

    def _interrupt(self, number: int, frame: object) -> None:
        self.interrupted_by = number
        if self._is_waiting:
            self._is_waiting = False
            raise _InterruptedError


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the process and what it has started, which would weigh on the next run."""
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(
                ["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False
            )
        return
    for how in (signal.SIGTERM, signal.SIGKILL):
        for group in _groups(process):
            with suppress(OSError):
                os.killpg(group, how)
        deadline = time.monotonic() + GRACE
        while _groups(process):
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        else:
            break
    process.poll()


def _groups(process: subprocess.Popen[bytes]) -> set[int]:
    """Return the process groups that live in its session. `timeout`, for one, makes a group of its own."""
    process.poll()
    groups = set()
    if not Path("/proc/self/stat").exists():
        with suppress(OSError):
            os.killpg(process.pid, 0)
            groups.add(process.pid)
        return groups
    for pid in filter(str.isdecimal, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if os.getsid(int(pid)) == process.pid:
                state, _, group = Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].split()[:3]
                if state != b"Z":
                    groups.add(int(group))
    return groups
