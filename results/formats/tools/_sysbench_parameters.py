"""What sysbench ran: the options that it prints, and those of an echoed command."""

import re
from collections.abc import Callable

from results.formats.tools._log_runs import Log
from results.formats.tools._logs import COUNT, flags
from results.formats.tools._runs import Run

SCRIPT = re.compile(r"oltp\w*|select_random_\w+|bulk_insert|tpcc|cpu|memory|fileio|threads|mutex")
SIZE = re.compile(r"([\d.]+)([KMGT]?)i?[Bb]?")

DIMENSIONS = {
    "threads": re.compile(rf"Number of threads: {COUNT}$"),
    "rate": re.compile(rf"Target transaction rate: {COUNT}/sec"),
    "max_prime": re.compile(rf"(?:Prime numbers limit|Maximum prime number checked in CPU test): {COUNT}$"),
    "block_size": re.compile(r"(?:Block size|block size:|Memory block size:) (\S+)$"),
    "mode": re.compile(
        r"(?:operation|Memory operations type): (\w+)$|Doing ((?:random|sequential) [\w/ ()]{1,30}) test$"
    ),
}
SETTINGS = {
    "file_size": re.compile(r"(\S+) total file size$"),
    "file_flags": re.compile(r"Extra file open flags: (.+)"),
    "io_mode": re.compile(r"Using (.{1,30}) I/O mode$"),
    "read_write_ratio": re.compile(r"Read/Write ratio for combined random IO test: (\S+)$"),
    "fsync_every": re.compile(rf"Periodic FSYNC enabled, calling fsync\(\) each {COUNT} requests"),
    "total_size": re.compile(r"(?:total size|Memory transfer size): (\S+)$"),
    "scope": re.compile(r"(?:scope|Memory scope type): (\w+)$"),
}
TESTS = {
    "cpu": re.compile(r"Prime numbers limit|Doing CPU performance|CPU speed:"),
    "memory": re.compile(r"Running memory speed test|Doing memory operations"),
    "fileio": re.compile(r"Extra file open flags|File operations:"),
    "threads": re.compile(r"Doing thread subsystem"),
    "mutex": re.compile(r"Doing mutex performance"),
}
# Flags that the log states anyway, differ between true repeats, change only the output, or hold credentials.
NOT_SETTING = re.compile(
    r"test|(?:num-)?threads|(?:tx-)?rate|cpu-max-prime|(?:memory|file)-(?:block-size|total-size|oper|test-mode)"
    r"|rand-seed|report-.*|histogram|percentile|verbosity|.*(?:user|pass|secret|token|key|conninfo).*"
)


def apply_command(run: Run, commands: list[list[str]]) -> None:
    # Several commands in a row are a pasted script, and which one this is cannot be told.
    if len(commands) == 1:
        for argument in commands[0]:
            path = argument.removeprefix("--test=")
            if SCRIPT.fullmatch(path) or (path.endswith(".lua") and not path.startswith("-")):
                run.dims["test"] = path.rpartition("/")[2].removesuffix(".lua")
        given = {name.replace("_", "-"): text for name, text in flags(commands[0]).items()}
        run.settings |= {name: text for name, text in given.items() if not NOT_SETTING.fullmatch(name)}


def read_parameter(log: Log, heading: Callable[[str, int], Run], line: int, text: str) -> bool:
    """Record what the line says of the run, and return whether that is a dimension."""
    for name, pattern in DIMENSIONS.items():
        if match := pattern.match(text):
            run = heading(name, line)
            stated = match[match.lastindex or 0]
            run.dims[name] = _size(stated) if name == "block_size" else stated
            break
    for test, pattern in TESTS.items():
        if pattern.match(text):
            run = log.current(line)
            if not run.summaries:
                run.dims["test"] = test
    for name, pattern in SETTINGS.items():
        if setting := pattern.match(text):
            log.current(line).settings[name] = setting[1]
    return match is not None


def _size(text: str) -> str:
    """Spell a size as 1.0 does: `16Kb` and `16K` in 0.4 are `16KiB`."""
    match = SIZE.fullmatch(text)
    return f"{match[1]}{match[2]}{'iB' if match[2] else 'B'}" if match else text
