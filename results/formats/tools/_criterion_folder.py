"""The layout of `target/criterion`: a folder for each benchmark, and in it one for each saved run."""

import posixpath
from collections.abc import Collection

from results.formats.tools._benchmarks import Result

ESTIMATES = "estimates.json"
_BESIDE = ("sample.json", "raw.csv", "tukey.json", "benchmark.json")


def named_by_path(path: str) -> Result:
    """Return a result with no values yet. Only its path says which benchmark a file is of.

    In a copy under another name, the first folder may be the copy or a group, so it is kept apart.
    """
    *folders, own = path.split("/")
    if not folders or own not in (ESTIMATES, *_BESIDE):
        return Result("benchmark", {})
    dims = {"baseline": folders.pop()}
    if "criterion" in folders:
        folders = folders[folders.index("criterion") + 1 :]
    elif len(folders) > 1:
        dims["folder"] = folders.pop(0)
    return Result("/".join(folders) or "benchmark", {}, dims=dims)


def criterion_side_files(names: Collection[str]) -> set[str]:
    """Return those of a folder's files that only say again what an `estimates.json` in it says."""
    runs = {posixpath.dirname(name) for name in names if posixpath.basename(name) == ESTIMATES}

    def is_side_file(name: str) -> bool:
        folder, own = posixpath.split(name)
        benchmark, run = posixpath.split(folder)
        # `base` is a copy of `new`, which the next run will be compared with.
        is_derived = run in ("base", "change") and posixpath.join(benchmark, "new") in runs
        return is_derived or (folder in runs and own in _BESIDE) or run == "report"

    return set(filter(is_side_file, names)) if runs else set()
