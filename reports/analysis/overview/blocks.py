"""The keys of the tables and charts that suit a design."""

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.ordering import are_versions, ordered, sizes
from reports.analysis.overview.design import BUILDS, FAMILY, Design, is_load
from reports.analysis.overview.markdown import Keys
from results.formats.rows import Metric, dim_column

MOST_COLUMNS = 24
MOST_ACROSS = 8  # ranked rivals; more go down the page
MOST_BARS = 60
MOST_PANELS = 12
MOST_SERIES = 12
MOST_TOLD_APART = 4  # lines of one chart
MOST_CONTROLS, MOST_CHOICES = 4, 40
MOST_LINES = 60  # of a table of several metrics; a longer one shows only its summaries


def shared(design: Design) -> Keys:
    """Return the keys that a design's table and chart have in common."""
    comparison, keys = design.comparison, Keys()
    if pooled := [*comparison.incidental, *comparison.pooled]:
        keys["repeats"] = pooled
    if design.over:
        keys["reduce"] = {"over": design.over, "stat": "median"}
    if (along := comparison.along) is None:
        return keys
    if _has_families(design):
        keys["compare"] = {"along": along, "within": FAMILY}
    else:
        if design.is_ranked:
            keys["order"] = {along: "best" if design.metric.sign else "lowest"}
        elif order := design.variants or design.by_date:
            keys["order"] = {along: order}
        keys["compare"] = against(along, design.base)
    if product := product_of(design):
        keys = _by_product(design, along, product) | keys
    return keys


def against(along: str, base: str | None) -> Keys:
    return {
        "along": along,
        "base": {"value": base} if base in ("first", "previous", "best") else base or "first",
    }


def table(design: Design) -> Keys:
    along, rest = design.comparison.along, design.comparison.rest
    if along is None:
        return _crossed(design, rest) if rest else {"rows": design.constant[:1]}
    if _has_families(design) or not rest:
        return {"rows": [*rest, along]}
    count, rows = design.count(along), design.count(*rest)
    if _goes_down(design):
        return {"show": ["values"], "rows": [along], "cols": rest, "color": "range"}
    scale = _scale(design)
    others = [name for name in rest if name != scale]
    is_swept = scale and others and rows > 0.7 * design.count(*others) * design.count(scale)
    if scale and is_swept and rows > MOST_COLUMNS >= design.count(scale) * (2 * count - 1):
        return {
            "rows": others,
            "cols": [along, scale],
            "summary": ["geomean"],
        }
    return {"rows": rest, "summary": ["geomean"]}


def together(design: Design, metrics: list[Metric]) -> Keys:
    """Return the keys of a table of several metrics. It has ratios too, or `check` would skip them."""
    along, rest = design.comparison.along, design.comparison.rest
    if along is None:
        return {"rows": rest, "cols": [METRIC]} if rest else {"rows": [METRIC], "cols": []}
    if _has_families(design) or (not rest and design.count(along) > MOST_ACROSS):
        return {"rows": [*rest, along], "cols": [METRIC]}
    if rest and len(metrics) * design.count(*rest) > MOST_LINES:
        is_tall = design.count(along) > max(MOST_ACROSS, len(metrics))
        places = {"rows": [along, *rest], "cols": [METRIC]} if is_tall else {"rows": [METRIC, *rest]}
        return {"show": ["summary"], "summary": ["geomean"], **places}
    return {"rows": [METRIC, *rest]}


def chart(design: Design) -> Keys:
    """Return a chart's keys, or none for a lone value or more labels than a reader can take in."""
    along, rest = design.comparison.along, design.comparison.rest
    if along is None or _has_families(design) or not rest:
        return _plain_chart(design, [*rest, *filter(None, [along])])
    if (
        is_load(along)
        and design.is_numeric(along)
        and design.count(along) > 2
        and design.count(*rest) <= MOST_SERIES
    ):
        return {"compare": None, **_line(design, along), "series": rest}
    scale = _scale(design)
    others = [name for name in rest if name != scale]
    if scale and design.count(along) <= MOST_SERIES and design.count(*others) <= MOST_PANELS:
        return {"compare": None, **_line(design, scale), "series": [along], "facet": others}
    if _goes_down(design) and design.count(*rest) <= MOST_PANELS and design.count(along) <= MOST_BARS:
        return {"compare": None, "type": "bar", "x": [along], "facet": rest}
    if design.count(along) * design.count(*rest) <= 2 * MOST_BARS and design.count(along) <= MOST_ACROSS:
        return {"type": "bar", "x": rest}
    return summary_chart(design)


def summary_chart(design: Design) -> Keys:
    along = design.comparison.along or ""
    if design.apart in design.comparison.rest:  # a summary runs only over the dataset's own dimensions
        return {}
    is_line = not design.is_ranked and design.count(along) > MOST_SERIES
    return {"type": "line" if is_line else "bar", "x": [along], "summary": ["geomean"]}


def leaderboard(design: Design) -> Keys:
    """Return the keys that rank the rivals, where their lines are too many to show who leads."""
    along = design.comparison.along or ""
    if (
        not (product_of(design) or design.is_ranked)
        or not MOST_TOLD_APART < design.count(along) <= MOST_SERIES
    ):
        return {}
    keys = summary_chart(design) if chart(design).get("series") == [along] else {}
    return keys and {**keys, "order": {along: "best" if design.metric.sign else "lowest"}}


def controls(design: Design) -> list[str]:
    """Return the dimensions that get a selector: none where one table shows everything at a glance."""
    along, rest = design.comparison.along, design.comparison.rest
    rivals = [along] if along and design.count(along) > 2 else []
    names = [name for name in [*rivals, *rest] if design.count(name) <= MOST_CHOICES]
    has_many = len(rest) > 1 or (rest and design.count(*rivals) > MOST_TOLD_APART)
    return names[:MOST_CONTROLS] if has_many and design.count(*design.varying) > MOST_PANELS else []


def over_time(design: Design) -> Keys:
    """Return the keys of a chart of the samples themselves, if a reader could take it in."""
    along, rest = design.comparison.along, design.comparison.rest
    series, facet = ([along], rest) if along else (rest, [])
    if design.count(*series) > MOST_SERIES or design.count(*facet) > MOST_PANELS:
        return {}
    keys = {"type": "line", "x": [design.over], "series": series, "facet": facet}
    return {"reduce": None, "compare": None, **keys}


def _goes_down(design: Design) -> bool:
    """Return whether there are so many rivals or loads, in so few tests, that a list reads better."""
    count, rows = design.count(design.comparison.along or ""), design.count(*design.comparison.rest)
    is_listed = design.is_ranked or is_load(design.comparison.along or "")
    return is_listed and count > MOST_ACROSS and rows <= min(count, MOST_COLUMNS)


def _has_families(design: Design) -> bool:
    along = design.comparison.along or ""
    return FAMILY in design.comparison.rest and design.count(FAMILY, along) == design.count(along)


def _scale(design: Design) -> str | None:
    """Return the dimension that was swept: a load, or else other amounts than a count from 1."""
    found = []
    for name in design.comparison.rest:
        amounts = sizes(design.values(name))
        if amounts is not None and design.is_numeric(name) and len(amounts) == design.count(name):
            is_count = amounts.sort().diff().drop_nulls().eq(1).all()
            if is_load(name) or (len(amounts) > 2 and not is_count):
                found.append(name)
    return max(found, key=lambda name: (design.count(name) > 2, is_load(name)), default=None)


def _line(design: Design, scale: str) -> Keys:
    amounts = design.values(scale).cast(pl.Float64, strict=False).sort()
    is_wide = not amounts.has_nulls() and len(amounts) > 3 and amounts[-1] >= 30 * amounts[0] > 0
    return {"type": "line", "x": [scale], **({"log": ["x"]} if is_wide else {})}


def _crossed(design: Design, names: list[str]) -> Keys:
    """Lay out values that nothing divides: across goes a small dimension that most rows have all of."""
    if len(names) < 2:
        return {"rows": names}
    scale = _scale(design)
    for name in sorted(names, key=lambda each: each == scale)[::-1]:
        rows = [each for each in names if each != name]
        if (
            design.count(name) <= MOST_PANELS
            and design.count(*names) > design.count(*rows) * design.count(name) / 2
        ):
            return {"rows": rows, "cols": [name]}
    return {"rows": names}


def _plain_chart(design: Design, names: list[str]) -> Keys:
    for x in sorted(names, key=lambda each: each != _scale(design)):
        series = [name for name in names if name != x]
        is_scale = design.is_numeric(x) and len(design.values(x)) == design.count(x) > 2
        if is_scale and design.count(*series) <= MOST_SERIES:
            return {"compare": None, **_line(design, x), "series": series}
    return {"compare": None, "type": "bar", "x": names} if 1 < design.count(*names) <= MOST_BARS else {}


def product_of(design: Design) -> str | None:
    """Return the dimension that groups what is compared, as servers do their versions."""
    if (along := design.comparison.along) is None:
        return None
    groups = (
        name
        for name in design.comparison.implied
        if design.count(name) < design.count(along) and along != design.apart
    )
    is_versions = are_versions(along, design.values(along))
    return next(
        (name for name in groups if name in design.parts or (is_versions and design.rank(name) == BUILDS)),
        None,
    )


def _by_product(design: Design, along: str, product: str) -> Keys:
    """Return the keys that put each version with its product, in its heading and in the order."""
    keys: Keys = {"changes": "none"}  # one product's version does not follow another's
    if design.count(along) > min(MOST_COLUMNS, len(design.values(along))):
        return keys
    pairs = design.rows.select(dim_column(along), dim_column(product)).unique(maintain_order=True)
    products = dict(pairs.drop_nulls().iter_rows())
    keys["rename"] = {along: {value: f"{name} {value}" for value, name in products.items()}}
    values = ordered(along, design.values(along), None)
    firsts = list(dict.fromkeys(map(products.get, values)))
    grouped = sorted(values, key=lambda value: firsts.index(products.get(value)))
    return keys if grouped == values else keys | {"order": {along: grouped}}
