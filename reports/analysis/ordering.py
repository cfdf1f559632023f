"""The order of a dimension's values."""

import re

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.errors import BlockError
from results.formats.problems import no_such
from results.formats.values.natural import natural_key
from results.formats.values.units import conversion_factor

METHODS = ("natural", "size", "appearance", "reverse")
RANKINGS = ("best", "worst", "lowest", "highest")  # these go by the results
_VERSION_NAME = re.compile(r"version|release|kernel|build|config|^ver$|^tag$", re.IGNORECASE)
_VERSION = re.compile(
    r"(?P<product>[^0-9]*)[0-9]+(?P<dotted>(?:\.[0-9]+)*)(?:[-+._~]?[A-Za-z0-9][-+._~\w]*)?"
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2}(?:[T ][0-9:.]+(?:Z|[-+][0-9:]+)?)?)?")
_QUANTITY = re.compile(r"(?P<number>[0-9]+(?:\.[0-9]+)?) ?(?P<unit>[^\s0-9.]*)")
_MULTIPLES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_EARLIER = r"(?i)^(?:base|baseline|old|before|default|stock|vanilla|control)$"
_LATEST = r"(?i)^(?:head|main|master|trunk|tip|dev|devel|develop|nightly|latest|next|current|unreleased)$"
LONGEST_VERSION = 80


def ordered(name: str, values: pl.Series, wanted: list[str | None] | str | None) -> list[str | None]:
    """Return the distinct values in their order, null last."""
    distinct = values.drop_nulls().unique(maintain_order=True)
    levels: list[str | None]
    if isinstance(wanted, str) and wanted not in METHODS:
        raise BlockError(
            no_such("order", wanted, METHODS + (RANKINGS if name != METRIC else ())), "order", name
        )
    if wanted == "appearance":
        levels = distinct.to_list()
    elif wanted == "natural" or (wanted != "size" and (are_versions(name, distinct) or are_dates(distinct))):
        levels = list(sorted(distinct, key=natural_key))  # noqa: C413 - widens the list's type
    elif (by_size := sizes(distinct)) is not None:
        levels = distinct.gather(by_size.arg_sort()).to_list()
    elif wanted == "size":
        raise BlockError(
            f"`{name}` has values that are not numbers, so it has no order by size", "order", name
        )
    else:
        levels = [*(_versions_and_branches(name, distinct) or distinct)]
    if wanted == "reverse":
        levels.reverse()
    if values.has_nulls():
        levels.append(None)
    if isinstance(wanted, list):
        indexes = {value: index for index, value in enumerate(wanted)}
        levels.sort(key=lambda value: indexes.get(value, len(wanted)))
    return levels


def has_own_order(name: str, distinct: pl.Series) -> bool:
    is_ordered = are_versions(name, distinct) or are_dates(distinct) or sizes(distinct) is not None
    return is_ordered or bool(_versions_and_branches(name, distinct))


def _versions_and_branches(name: str, distinct: pl.Series) -> list[str]:
    """Return `v1.9`, `v1.10` and then `HEAD`; or nothing, where the values are not like that."""
    is_version = distinct.str.contains(r"^(?:v[0-9]+|[A-Za-z_ -]*[0-9]+\.[0-9]+)(?:$|[-+._~a-z])")
    versions, others = distinct.filter(is_version), distinct.filter(~is_version)
    are_latest = others.str.contains(_LATEST).all()
    is_most = len(versions) >= max(len(others), 2) and bool(_VERSION_NAME.search(name))
    if not (are_latest or is_most) or not are_versions(name, versions):
        return []
    is_earlier = others.str.contains(_EARLIER)
    return [*others.filter(is_earlier), *sorted(versions, key=natural_key), *others.filter(~is_earlier)]


def are_versions(name: str, distinct: pl.Series) -> bool:
    """Return whether 9.10 would come after 9.9 here. As numbers it would come before."""
    if distinct.is_empty():
        return False
    named_so = bool(_VERSION_NAME.search(name))
    if not distinct.cast(pl.Float64, strict=False).has_nulls():
        if (
            not distinct.str.contains(r"^[0-9]+(\.[0-9]+)?$").all()
            or distinct.str.contains(r"\.0[0-9]").any()
        ):
            return False
        # Nobody writes the number 9.1 as 9.10 beside 9.9.
        padded = distinct.str.contains(r"\.[1-9]0$").any() and distinct.str.contains(r"\.[0-9]$").any()
        return named_so or padded
    if not (distinct[0].startswith("v") or distinct.str.contains(r"[0-9]\.[0-9]").any()):
        return False
    matches = []
    for value in distinct:
        if len(value) > LONGEST_VERSION or not (match := _VERSION.fullmatch(value)):
            return False
        matches.append(match)
    products = {match["product"] for match in matches}
    dotted = any(match["dotted"] for match in matches)
    return len(products) == 1 and (dotted or products == {"v"}) and sizes(distinct) is None


def are_dates(distinct: pl.Series) -> bool:
    return not distinct.is_empty() and distinct.str.contains(f"^{_DATE.pattern}$").all()


def sizes(distinct: pl.Series) -> pl.Series | None:
    """Return each value as a number, where all are numbers or all are like quantities (256us, 1ms)."""
    numbers = distinct.cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        return numbers if numbers.is_finite().all() else None
    quantities = []
    for value in distinct:
        if not (match := _QUANTITY.fullmatch(value)):
            return None
        quantities.append((float(match["number"]), match["unit"].replace("µ", "u")))
    if all(unit in _MULTIPLES for _, unit in quantities):
        return pl.Series([number * _MULTIPLES[unit] for number, unit in quantities])
    scaled = []
    for number, unit in quantities:
        if (factor := conversion_factor(unit, quantities[0][1])) is None:
            return None
        scaled.append(number * factor)
    return pl.Series(scaled)
