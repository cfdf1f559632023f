"""Why a run has no verdicts though there are earlier runs. A gate must not pass blind in silence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from results.formats.problems import quoted

Described = Sequence[Mapping[str, Any]]  # series, each with its `dims` and `metric`


def no_main_line(main_branch: str) -> str:
    named = f"`{main_branch}`" if main_branch else "`main` or `master`"
    return (
        f"No run is on {named}. If the main branch has another name, set it, or its runs are not learnt from."
    )


def other_series(results: Described, missing: Described) -> str | None:
    """Say what sets an unjudged run's series apart from those of the run before."""
    if not results or not missing or any(each["expected"] is not None for each in results):
        return None
    differences = "; ".join(_differences(results, missing))
    return f"Its series are not those of the run before: {differences}." if differences else None


def _differences(results: Described, missing: Described) -> Iterator[str]:
    now, before = _values(results), _values(missing)
    for name in now | before:
        if name not in before:
            yield f"it adds `{name}`, which `--ignore {name}` leaves out"
        elif name not in now:
            yield f"it lacks `{name}`, which `--label '{name}={min(before[name])}'` gives"
        elif now[name].isdisjoint(before[name]):
            yield f"`{name}` is {quoted(sorted(now[name]))}, and was {quoted(sorted(before[name]))}"
    ours, theirs = ({each["metric"] for each in series} for series in (results, missing))
    if ours.isdisjoint(theirs):
        yield f"it measures {quoted(sorted(ours))}, and not {quoted(sorted(theirs))}"


def _values(series: Described) -> dict[str, set[str]]:
    found = defaultdict[str, set[str]](set)
    for each in series:
        for name, value in each["dims"].items():
            found[name] |= {value} - {""}
    return {name: values for name, values in found.items() if values}
