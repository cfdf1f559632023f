"""A dimension's filter: its fields, and the entry of `where` that they make."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

import polars as pl

from reports.analysis.ordering import has_own_order, ordered
from reports.explorer.choices import Choices

NONE = "(none)"  # stands for the rows that lack the dimension
MOST_LISTED = 200
MOST_WITHOUT_A_RANGE = 12
FILTERS = ("only", "from", "to", "like")


def listed(name: str, values: pl.Series, labels: Mapping[str, str]) -> dict[str, str]:
    """Return a dimension's values with their labels. Of too many, the last: in a history, the newest."""
    levels = ordered(name, values, None)[-MOST_LISTED:]
    return {NONE if each is None else each: labels.get(each or "", each or NONE) for each in levels}


def condition(
    choices: Choices,
    name: str,
    values: pl.Series,
    labels: Mapping[str, str],
    guess: list[str | None],
    base: str | None,
) -> Any:
    """Return what `where` keeps of these distinct values, or None for all. Ticks keep the `base` too."""

    def is_given(*kinds: str) -> bool:
        return any(f"{kind}.{name}" in choices.given for kind in kinds)

    is_long = len(values) > MOST_LISTED
    has_range = len(values) > MOST_WITHOUT_A_RANGE and has_own_order(name, values.drop_nulls())
    options = {} if is_long and has_range else listed(name, values, labels)
    ticked = choices.many(f"only.{name}", name, options, (each or NONE for each in guess))
    field = choices.fields[f"only.{name}"]
    kept: list[str | None] = [None if each == NONE and NONE not in values else each for each in ticked]
    found: dict[str, Any] = {}
    said = [field.said] if kept else []
    if field.options and choices.many(f"except.{name}", "", {"1": "All but the ticked ones"}) and kept:
        found["not"], said = kept, [f"not {field.said}"]
    elif kept:
        found["in"] = kept = kept if base is None or base in kept else [base, *kept]
        if others := _also_matched(kept, values):
            found["not"] = others
    has_pattern = (is_long and not has_range) or is_given("like")
    if has_pattern and (pattern := choices.text(f"like.{name}", "Or any like this, where * is any text")):
        found["in"] = [*found.get("in", []), pattern]
        said.append(pattern)
    for kind, key in (("from", "min"), ("to", "max")) if has_range or is_given("from", "to") else ():
        if bound := choices.text(f"{kind}.{name}", kind.capitalize()):
            found[key] = bound
            said.append(f"{kind} {bound}")
    field.said = " ".join(said) or "All"
    inside = (f"{kind}.{name}" for kind in ("except", "like", "from", "to"))
    field.inside = [choices.fields[each] for each in inside if each in choices.fields]
    return found["in"] if [*found] == ["in"] else found or None


def _also_matched(kept: list[str | None], values: pl.Series) -> list[str]:
    """Return the other values that `where` would keep, as it takes `select *` for a pattern."""
    wild = [each.replace("[", "[[]") for each in kept if each and {*each} & {*"*?"}]
    others = (each for each in values.drop_nulls() if each not in kept) if wild else ()
    return [each for each in others if any(fnmatchcase(each, pattern) for pattern in wild)]
