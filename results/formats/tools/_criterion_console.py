"""What Criterion.rs prints."""

import re
from dataclasses import replace

from results.formats.rows import Metric
from results.formats.source import Source
from results.formats.tools._action_benches import CARGO_ERROR, unit_metric
from results.formats.tools._benchmarks import Result, with_interval
from results.formats.tools._logs import clean_lines
from results.formats.tools._skips import Skips
from results.formats.values.units import canonical_unit, conversion_factor

_AMOUNT = r"([0-9]{1,20}(?:\.[0-9]{1,20})?) ?([^\s\]0-9.%][^\s\]]{0,19})"
_ESTIMATE = re.compile(rf"(time|thrpt): ?\[ ?{_AMOUNT} {_AMOUNT} {_AMOUNT} ?\]")
_BEGUN = re.compile(r"(?:time|thrpt): ?\[(?![^\]]{0,20}%)")  # a change is in percent
_PROGRESS = re.compile(r"Benchmarking (.+): (?:Warming up for|Collecting [0-9]+ samples|Analyzing)")
_CUT = r"[0-9.]+(?: [pnuµμm]?(?:s [^\],]{0,40}|s?))?$"  # which a table's reader would take for a result
SIGNATURES = {
    "time:": re.compile(rf".{{0,300}}?time: ?\[ ?(?:{_AMOUNT} {_AMOUNT} {_AMOUNT} ?\]|{_CUT})"),
    ": Warming up for": _PROGRESS,
}
_DURATION = unit_metric("criterion", "ns")


def console_results(source: Source, skips: Skips) -> list[Result]:
    results: list[Result] = []
    running, above = None, ""  # a long name has a line of its own
    for line, text in clean_lines(source):
        if found := _ESTIMATE.search(text):
            metric, value, margin = _amount(found)
            if found[1] == "time":
                name = _name(text[: found.start()].strip(), above, running)
                results.append(with_interval(Result(name, {}, line), metric, value, margin))
                running = None
            elif results and "time:" in above:
                results[-1] = with_interval(results[-1], metric, value, margin)
        elif _BEGUN.search(text):
            skips.add("skipped a result that is damaged or cut short", line)
        elif progress := _PROGRESS.match(text):
            if running and running.test != progress[1]:
                results.append(running)
            running = Result(progress[1], {_DURATION: None}, line, failed="a benchmark has no result")
        elif CARGO_ERROR.match(text) and not (results and results[-1].failed):
            results.append(running or Result(None, {}, line, failed="cargo reports an error"))
            running = None
        above = text
    return [*results, running] if running else results


def _name(before: str, above: str, running: Result | None) -> str | None:
    """Return a result's name. Progress, which goes to another stream, may have got in before it."""
    if progress := _PROGRESS.match(before or above):
        return progress[1]
    return before or (running.test if running and "Benchmarking " in above else above) or None


def _amount(found: re.Match[str]) -> tuple[Metric, float, float | None]:
    """Return the middle one of three amounts, and half the way between the others. Each has its own unit."""
    units = {at: _unit(found[at + 1]) for at in (2, 4, 6)}
    unit = next((each for each in ("ns", "1/s") if conversion_factor(units[4], each)), units[4])
    low, value, high = (float(found[at]) * (conversion_factor(own, unit) or 1) for at, own in units.items())
    metric = unit_metric("criterion", unit)
    if found[1] == "thrpt" and unit.endswith("/s"):  # also of a user's own unit
        metric = replace(metric, better="higher")
    return metric, float(f"{value:.12g}"), abs(high - low) / 2


def _unit(written: str) -> str:
    if found := re.fullmatch(r"([KMG]?)elem/s", written):
        return f"{found[1].replace('K', 'k') or 1}/s"
    if re.fullmatch(r"[^\x00-\x3e\x40-\x7f]{1,3}s", written):  # a `µ` seldom survives a console's encoding
        return "us"
    return canonical_unit({"b/s": "bit/s"}.get(written, written)) or written
