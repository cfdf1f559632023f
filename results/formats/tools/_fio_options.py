"""Which of the options in fio's JSON a job ran under.

The JSON merges all `[global]` sections, and gives a group the options of its last job.
"""

import re
from collections import defaultdict
from typing import Any

ALIASES = {"readwrite": "rw", "blocksize": "bs", "blocksize_range": "bsrange"}
ORDER = ("read", "write", "trim")  # of the sizes in `bs=4k,8k`

_SIZE = re.compile(r"(\d{1,12})([kmg]?)i?b?", re.ASCII)


class Options(dict[str, Any]):
    """A JSON object that remembers `every` text of a key that comes again."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.every: dict[str, list[str]] = defaultdict(list)
        for name, text in pairs:
            if isinstance(text, str | int):
                self.every[ALIASES.get(name, name)].append(str(text))


def fitting_options(given: dict[str, list[str]], direction: str, sizes: list[float]) -> dict[str, str]:
    """Return the options of which just one text fits a direction whose mean size is one of `sizes`."""
    fitting = {name: set(texts) for name, texts in given.items()}
    if "rw" in given and not {"verify", "read_iolog"} & given.keys():
        fitting["rw"] = {text for text in given["rw"] if does(text, direction)}
        if not fitting["rw"]:  # the options are another job's
            fitting |= {"bs": set(), "iodepth": set(), "numjobs": set()}
    if "bs" in given and sizes and not {"bssplit", "bsrange", "bs_is_seq_rand"} & given.keys():
        fitting["bs"] = {text for text in fitting["bs"] if _is_size(text, direction, sizes)}
    return {name: texts.pop() for name, texts in fitting.items() if len(texts) == 1}


def does(rw: str, direction: str) -> bool:
    """Return whether a job of this `rw` reads, writes or trims."""
    return direction not in ORDER or direction in rw.replace("rw", "readwrite")


def _is_size(bs: str, direction: str, sizes: list[float]) -> bool:
    parts = bs.lower().split(",")
    if len(parts) > 1 and direction not in ORDER:
        return True
    match = _SIZE.fullmatch(parts[: ORDER.index(direction) + 1][-1] if len(parts) > 1 else parts[0])
    stated = match and int(match[1]) * 1024 ** " kmg".index(match[2] or " ")
    return not stated or any(0.9 < size / stated < 1.1 for size in sizes)
