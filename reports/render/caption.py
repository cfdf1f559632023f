"""The words around a table: what was divided by what, which way is better, and what was found."""

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.statistics import UNTESTABLE
from reports.analysis.table import Table
from reports.render.grid import describe_cell, qualified, with_unit

MOST_NAMED = 6
MOST_FINDINGS = 10
CENTERS = {
    "geomean": "geometric mean",
    "median": "median",
    "mean": "mean",
    "min": "minimum",
    "max": "maximum",
}


def caption(table: Table) -> str:
    sentences = [_metrics(table), _division(table), _repeats(table)]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def tally(table: Table) -> str:
    """Such as "3 better, 1 worse, 40 equivalent, 4 inconclusive"; empty where nothing was tested."""
    ratios = table.shown_cells.select("kind", "verdict", "direction", "note", MARKS).filter(kind="ratio")
    verdict = pl.col("verdict")
    outcome = (
        pl.when(pl.col(MARKS).is_not_null())
        .then(pl.lit("on a failed run"))
        .when(verdict == "changed")
        .then(pl.col("direction").fill_null("changed"))
        .when(pl.col("note") == UNTESTABLE)
        .then(pl.lit("untested"))
        .otherwise(verdict)
    )
    counts = dict(ratios.group_by(outcome.alias("outcome")).len().iter_rows())
    if set(counts) <= {"single-run", None}:
        return ""
    order = (
        "better",
        "worse",
        "changed",
        "equivalent",
        "inconclusive",
        "untested",
        "constant",
        "single-run",
        "on a failed run",
    )
    return ", ".join(f"{counts[name]:,} {name}" for name in order if name in counts)


def findings(table: Table) -> list[str]:
    """A sentence for each change point, the largest first."""
    if table.changes_along is None:
        return []
    axis = table.axes.get(table.changes_along)
    marked = table.shown_cells.filter(pl.col("change").is_not_null())
    marked = marked.filter(pl.coalesce("of_cell", "id").is_first_distinct())
    sentences = []
    for cell in marked.sort(-pl.col("change").log().abs(), "id").head(MOST_FINDINGS).iter_rows(named=True):
        assert axis is not None
        subject = ", ".join(qualified(*part) for part in describe_cell(table, cell) if part[0] != axis.label)
        place = axis.label_of(cell["of"] if cell[axis.column] is None else cell[axis.column])
        metric = table.metric_of(cell)
        gain = (cell["change"] - 1) * (metric.sign if metric else 0)
        size = f"{cell['change'] - 1:+.1%}" + (", better" if gain > 0 else ", worse" if gain < 0 else "")
        sentences.append(
            f"{subject}: the {'drop' if cell['change'] < 1 else 'rise'} arrived in {place} ({size})"
        )
    more = marked.height - MOST_FINDINGS
    return [*sentences, f"and {more:,} smaller change points, marked below"] if more > 0 else sentences


def _metrics(table: Table) -> str:
    axis = table.axes[METRIC]
    names: dict[str, list[str]] = {"higher": [], "lower": [], "none": []}
    for code, metric in enumerate(table.metrics):
        names[metric.better].append(with_unit(axis.label_of(code) or "", metric))
    if len(table.metrics) == 1:
        better = table.metrics[0].better
        return names[better][0] + ("" if better == "none" else f"; {better} is better")
    ways = [f"{way} is better for {_some(names[way])}" for way in ("higher", "lower") if names[way]]
    text = "; ".join(ways)
    return text[:1].upper() + text[1:]


def _division(table: Table) -> str:
    along = table.along
    if along is None or not table.is_relative:
        return ""
    if table.style.display == "share":
        return f"Shares add up to 100% across “{along.label}”"
    if not table.pairs:
        return ""
    if table.pairs[0].name:
        return "; ".join(
            f"“{pair.name}” is {along.label_of(pair.of)} ÷ {along.label_of(pair.to or 0)}"
            for pair in table.pairs
        )
    bases = {pair.to for pair in table.pairs}
    if bases == {None}:
        base = f"the best {along.label}"
    elif len(bases) == 1:
        base = qualified(along.label, str(along.label_of(table.pairs[0].to or 0)))
    else:
        base = f"the {along.label} after the slash"
    return (
        f"Percentages are changes from {base}"
        if table.style.display == "percent"
        else f"Ratios are against {base}"
    )


def _repeats(table: Table) -> str:
    is_measured = (pl.col("kind") != "summary") & pl.col("value").is_not_null()
    counts = table.shown_cells.select(pl.col("n").filter(is_measured).unique().sort()).to_series()
    if counts.is_empty():
        return ""
    if counts[-1] == 1:
        return (
            "Single runs, so noise cannot be told from change"
            if "ratio" in table.shown and table.pairs
            else ""
        )
    span = str(counts[0]) if counts.len() == 1 else f"{counts[0]} to {counts[-1]}"
    text = f"Values are the {CENTERS[table.style.center]} of {span} runs"
    if table.chart and table.shown_cells["low"].count():
        text += "; error bars are 95% intervals" + (
            "" if table.style.center == "geomean" else " of geometric means"
        )
    return text


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
