"""A seeded folder with the layout, formats and sizes of a large study: 11 servers, 264 runs and 253 MB.

Each run has the logs of sysbench, iostat, vmstat and mostly dstat. Each server's settings lie beside them.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

SERVERS = {
    "alpha": ("5.7.44", "8.0.45", "8.4.8", "9.6.0"),
    "alpha-fork": ("5.7.44-48", "8.0.45-36", "8.4.7-7"),
    "beta": ("10.11.16", "11.4.10", "12.1.2"),
    "custom": ("9.7.0-rc",),
}
WITHOUT_DSTAT = ("5.7.44-48", "8.0.45-36")
TIERS, THREADS, SECONDS = ("2G", "12G", "32G"), (1, 4, 16, 32, 64, 128, 256, 512), 900
Floats = NDArray[np.float64]
Random = np.random.Generator

_DISK = "r/s rMB/s rrqm/s %rrqm r_await rareq-sz w/s wMB/s wrqm/s %wrqm w_await wareq-sz d/s dMB/s drqm/s"
_DISK += " %drqm d_await dareq-sz f/s f_await aqu-sz %util"
_DISK_WIDTHS = (8, 10, 9, 7, 8, 9) * 3 + (8, 8, 8, 7)
_WORDS = "log buffer cache size thread max lock wait file sync flush page table query sort timeout limit io"
_SUMMARY = """SQL statistics:
    queries performed:
        read:                            {read}
        write:                           {write}
        other:                           {other}
        total:                           {total}
    transactions:                        {events} ({tps:.2f} per sec.)
    queries:                             {total} ({qps:.2f} per sec.)
    ignored errors:                      0      (0.00 per sec.)
    reconnects:                          0      (0.00 per sec.)

General statistics:
    total time:                          {seconds}.0539s
    total number of events:              {events}

Latency (ms):
         min:                                   {low:.2f}
         avg:                                   {mean:.2f}
         max:                                   {high:.2f}
         95th percentile:                       {p95:.2f}
         sum:                             {busy:.2f}

Threads fairness:
    events (avg/stddev):           {each:.4f}/63.93
    execution time (avg/stddev):   {seconds}.0000/0.01

"""


def write(folder: Path, seconds: int, seed: int) -> pl.DataFrame:
    """Write the files. Return each run's `tps`, and its median of vmstat's `cs`."""
    random, runs = np.random.default_rng(seed), []
    for system, version in ((system, each) for system, versions in SERVERS.items() for each in versions):
        (own := folder / system / version).mkdir(parents=True)
        speed = random.uniform(40, 80)
        for tier in TIERS:
            for ending, lines in _side_files(random, version, tier).items():
                (own / f"Tier{tier}{ending}.txt").write_text("\n".join(lines) + "\n")
        for tier, threads in product(TIERS, THREADS):
            tps = round(speed * int(tier[:-1]) ** 0.5 * threads**0.6 * random.lognormal(0, 0.05), 2)
            load = tps * random.lognormal(0, 0.06, seconds)
            switches = (load * 250 * random.lognormal(0, 0.02, seconds)).round()
            logs = {"sysbench": _sysbench(random, load, tps, threads), "iostat": _iostat(random, load)}
            logs["vmstat"] = _vmstat(random, load, switches)
            if version not in WITHOUT_DSTAT:
                logs["dstat"] = _dstat(random, load)
            for tool, text in logs.items():
                (own / f"Tier{tier}_RW_{threads}th.{tool}.txt").write_text("".join(text))
            runs.append((version, tier, str(threads), tps, float(np.median(switches[1:]))))
    return pl.DataFrame(runs, ["version", "tier", "threads", "tps", "cs"], orient="row")


def _lines(template: str, *columns: Floats) -> Iterator[str]:
    return (template % tuple(row) for row in np.column_stack(columns).tolist())


def _about(random: Random, size: int, *typical: float | Floats, spread: float = 0.1) -> list[Floats]:
    return [each * random.lognormal(0, spread, size) for each in typical]


def _sysbench(random: Random, load: Floats, tps: float, threads: int) -> Iterator[str]:
    yield "sysbench 1.0.20 (using system LuaJIT 2.1.0-beta3)\n\nRunning the test with following options:\n"
    yield f"Number of threads: {threads}\nReport intermediate results every 1 second(s)\n\n"
    yield "Threads started!\n\n"
    seconds, mean = len(load), 1000 * threads / tps
    kinds = _about(random, seconds, 14 * load, 4 * load, 2 * load, spread=0.005)
    p95 = 1.018 ** (np.log(1600 * threads / load) / np.log(1.018)).round()  # its histogram's buckets
    template = f"[ %ds ] thds: {threads} tps: %.2f qps: %.2f (r/w/o: %.2f/%.2f/%.2f) lat (ms,95%%): %.2f "
    template += "err/s: 0.00 reconn/s: 0.00\n"
    yield from _lines(template, np.arange(1.0, seconds + 1), load, np.sum(kinds, axis=0), *kinds, p95)
    events = round(tps * seconds)
    counts = {"read": 14 * events, "write": 4 * events, "other": 2 * events, "total": 20 * events}
    times = {"low": mean / 3, "mean": mean, "high": mean * 4, "p95": mean * 1.6, "busy": mean * events}
    yield _SUMMARY.format(
        tps=tps, qps=20 * tps, events=events, each=events / threads, seconds=seconds, **counts, **times
    )


def _iostat(random: Random, load: Floats) -> Iterator[str]:
    yield "Linux 6.8.0-60-generic (bench) \t03/13/2026 \t_x86_64_\t(80 CPU)\n\n"
    header = "Device       " + "".join(map(str.rjust, _DISK.split(), _DISK_WIDTHS)).replace("%", "%%")
    idle = "".join("0.00".rjust(width) for width in _DISK_WIDTHS)
    busy = [f" %{width - 1}.2f" for width in _DISK_WIDTHS]
    busy[12:18] = ["0.00".rjust(width) for width in _DISK_WIDTHS[12:18]]
    template = f"{header}\n{'loop0':13}{idle}\n{'nvme0n1':13}{idle}\n{'sda':13}{''.join(busy)}\n\n\n"
    size = len(load)
    reads, merged, writes, joined, flushes = np.round(_about(random, size, 3 * load, 4, 2 * load, 900, 900))
    waits = _about(random, size, 1.1, 1.5, 12, 0.9, 15, 60)
    yield from _lines(
        template,
        *(reads, reads / 64, merged, 100 * merged / (reads + 1), waits[0], np.full(size, 16.0)),
        *(writes, writes * waits[2] / 1024, joined, 100 * joined / (joined + writes), *waits[1:3]),
        *(flushes, *waits[3:]),
    )


def _vmstat(random: Random, load: Floats, switches: Floats) -> Iterator[str]:
    header = (
        "procs -----------memory---------- ---swap-- -----io---- -system-- -------cpu-------\n"
        " r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st gu\n"
    )
    template = "%2d %2d      0 %d 1353092 %d    0    0 %5d %5d %4d %4d %2d %2d %2d %2d  0  0\n"
    size = len(load)
    free, cache = 133e6 - random.normal(40, 900, size).cumsum(), 50e6 + random.normal(350, 30, size).cumsum()
    queues, traffic = _about(random, size, 3, 11, spread=0.5), _about(random, size, 1.4e5, 7e4, 2.7e4)
    cpu = _about(random, size, 12, 3, 70, 14, spread=0.03)
    for number, line in enumerate(_lines(template, *queues, free, cache, *traffic, switches, *cpu)):
        yield line if number % 21 else header + line


def _dstat(random: Random, load: Floats) -> Iterator[str]:
    yield (
        "You did not select any stats, using -cdngy by default.\n"
        "----system---- ----total-usage---- -dsk/total- -net/total- ---paging-- ---system--\n"
        "     time     |usr sys idl wai stl| read  writ| recv  send|  in   out | int   csw \n"
        "13-03 07:00:00|                   |           |           |           |           \n"
    )
    template = "13-03 07:%02d:%02d|%3d %3d %3d %3d   0|%4dM %4dM|%4dB %4dB|   0     0 |%4dk %4dk\n"
    cpu = _about(random, len(load), 12, 3, 70, 14, spread=0.03)
    traffic = _about(random, len(load), 140, 65, 2200, 2600, 27, 100)
    yield from _lines(template, *np.divmod(np.arange(1.0, len(load) + 1), 60), *cpu, *traffic)


def _side_files(random: Random, version: str, tier: str) -> dict[str, list[str]]:
    """Return lists of settings and counters. Each server has its own choice of them, and some differ."""
    names = ["_".join(words) for words in product(_WORDS.split(), repeat=3)][::7]
    chosen = [(at, name) for at, name in enumerate(names) if at < 400 or random.random() < 0.57]
    values = ("ON", "OFF", "1024", "0", "", "4294967295", "AUTO", "/var/lib/data")
    settings = [(name, values[(at + (random.random() < 0.05)) % len(values)]) for at, name in chosen]
    counters = ["Bytes_sent", *(f"Com_{name}" for name in names[:500])]
    return {
        ".cnf": ["[mysqld]", f"innodb_buffer_pool_size = {tier}", *(f"{name} = 64" for name in names[:23])],
        ".vars": [f"version\t{version}", *(f"innodb_{name}\t{value}" for name, value in settings)],
        ".status": [f"{name}\t{random.integers(9999) * (random.random() < 0.2)}" for name in counters],
        "-pt-mysql-summary": [
            "# Percona Toolkit MySQL Summary Report #######################",
            *(f"{name:>25} | {value}" for name, value in [("Version", version), *settings[:120]]),
            "# Status Counters (Wait 10 Seconds) ##########################",
            "Variable                                Per day  Per second     11 secs",
            *(f"{name:<36}{random.integers(99) * 225:>11}{'':24}" for name in counters[:125]),
        ],
    }
