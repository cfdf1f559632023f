"""Which files of a `benchsite run` hold its results: what the command printed, or else its wall times."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from results.formats.folders.attempts import Attempt, ReadFile, side_file
from results.formats.folders.non_results import names_a_speed
from results.formats.rows import SAMPLE
from results.formats.run_files import WALL_TIMES, start_of
from results.formats.tools import tool_formats

_KINDS = ("stdout", "stderr", "cut", WALL_TIMES)


def with_results_of_runs(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Leave out what `benchsite run` keeps beside the results. Other files stay as they are."""
    starts = {start_of(each.name) for each in attempts if _kind(each) == WALL_TIMES}
    runs = defaultdict[str, dict[str, list[Attempt]]](lambda: {kind: [] for kind in _KINDS})
    others: list[Attempt] = []
    for each in attempts:
        is_own = _kind(each) in _KINDS and start_of(each.name) in starts
        (runs[start_of(each.name)][_kind(each)] if is_own else others).append(each)
    return [*others, *(each for files in runs.values() for each in _chosen(*files.values()))]


def _kind(file: Attempt) -> str:
    name = file.name.rpartition("/")[2]
    return name if name == WALL_TIMES else name.rpartition(".")[2]


def _chosen(
    stdout: list[Attempt], stderr: list[Attempt], cut: list[Attempt], times: list[Attempt]
) -> Iterator[Attempt]:
    yield from (
        side_file(each.name, "the run was cut short") for each in cut if each.name.endswith("out.cut")
    )
    from_tools = [
        each for each in stderr if isinstance(each, ReadFile) and each.rows.format in tool_formats()
    ]
    if any(map(_has_speeds, stdout)):  # then one without them is a failed run
        yield from stdout
        yield from map(_as_progress, from_tools)
        return
    # Progress and warnings go there too, and may read as results by chance.
    if from_tools or (stdout and sum(map(_has_speeds, stderr)) == len(stdout)):
        yield from stderr
    else:
        yield from (each for each in times if isinstance(each, ReadFile))
    for each in stdout:
        if isinstance(each, ReadFile):
            yield each
        elif each.lines or not each.is_cut:
            yield side_file(each.name, each.as_skipped.message)


def _has_speeds(file: Attempt) -> bool:
    """Return whether it has results that can be better or worse, or would have but for a fault."""
    if isinstance(file, ReadFile):
        return any(metric.sign or names_a_speed(metric.name) for metric in file.rows.metrics)
    return bool(file.tool) or (file.is_faulty and file.names_a_speed)


def _as_progress(file: ReadFile) -> ReadFile:
    """Drop the warning that samples, such as pgbench's, have no summary: that is in the other stream."""
    return replace(file, rows=replace(file.rows, warnings=[])) if file.rows.frame[SAMPLE].all() else file
