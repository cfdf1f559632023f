"""The words around a table: what was divided by what, which way is better, and what was found."""

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.margins import COUNTED, MARGIN
from reports.analysis.processes import LEAST_DEVIATION, PROCESSES
from reports.analysis.rankings import Ranking
from reports.analysis.short_names import CUT
from reports.analysis.stats.statistics import OVERLAP, UNTESTABLE
from reports.analysis.table import ARITHMETIC, RATIO_HIGH, TEXT, ZEROS, Pair, Table
from reports.render.table.chart_caption import spread
from reports.render.table.grid import Grid, describe_cell, qualified, with_unit
from results.formats.text import counted

MOST_NAMED = 6
MOST_FINDINGS = 10
TESTED = ("changed", "equivalent", "inconclusive")
AGAINST = {
    "ratio": "Ratios are against",
    "percent": "Percentages are changes from",
    "difference": "Differences are changes from",
}
CENTERS = {
    "geomean": "geometric mean",
    "median": "median",
    "mean": "mean",
    "min": "minimum",
    "max": "maximum",
}


def caption(table: Table) -> str:
    if table.facts_left_out:
        return _facts(table)
    sentences = [_metrics(table), _division(table), *(_ranking(table, each) for each in table.rankings)]
    if of_spread := spread(table):
        sentences.append(of_spread)
    else:
        sentences += [
            _chart_summaries(table),
            _repeats(table),
            _margins(table),
            _brackets(table),
            _processes(table),
        ]
    sentences += [caution.removesuffix(".") for caution in table.cautions]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def tally(table: Table) -> str:
    """Count the verdicts, as in "3 better, 1 worse, 40 equivalent". Empty where nothing was tested."""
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
    """Return a sentence for each change point, the largest first."""
    if table.changes_along is None:
        return []
    axis = table.axes.get(table.changes_along)
    marked = table.shown_cells.filter(pl.col("change").is_not_null())
    marked = marked.filter(pl.coalesce("of_cell", "id").is_first_distinct())
    sentences = []
    for cell in marked.sort(-pl.col("change").log().abs(), "id").head(MOST_FINDINGS).iter_rows(named=True):
        assert axis is not None
        subject = ", ".join(qualified(*part) for part in describe_cell(table, cell) if part[0] != axis.label)
        level = axis.label_of(cell["of"] if cell[axis.column] is None else cell[axis.column])
        metric = table.metric_of(cell)
        gain = (cell["change"] - 1) * (metric.sign if metric else 0)
        size = f"{cell['change'] - 1:+.1%}" + (", better" if gain > 0 else ", worse" if gain < 0 else "")
        sentences.append(
            f"{subject}: the {'drop' if cell['change'] < 1 else 'rise'} arrived in {level} ({size})"
        )
    more = marked.height - MOST_FINDINGS
    return [*sentences, f"and {more:,} smaller change points, marked below"] if more > 0 else sentences


def _facts(table: Table) -> str:
    along, count = table.axes[table.layout.cols[0]].label, len(table.axes[table.layout.rows[0]].levels)
    same, passing = table.facts_left_out["same"], table.facts_left_out["passing"]
    if not (count or same or passing):
        return "The files state no such facts."
    text = f"{counted(count, 'fact') if count else 'No fact'} differ{'s' * (count < 2)} along “{along}”"
    text += f"; {same:,} {'is' if same == 1 else 'are'} the same" * bool(same)
    text += f". Left out as times, ids or the like: {passing:,}" * bool(passing) + "."
    has_gaps = (table.shown_cells[TEXT] != "").sum() < count * len(table.axes[table.layout.cols[0]].levels)
    return text + " A dash means that the files do not state it." * has_gaps


def _metrics(table: Table) -> str:
    axis = table.axes[METRIC]
    names: dict[str, list[str]] = {"higher": [], "lower": [], "none": []}
    for code, metric in enumerate(table.metrics):
        names[metric.better].append(with_unit(axis.label_of(code) or "", metric))
    if len(table.metrics) == 1:
        better = table.metrics[0].better
        return names[better][0] + ("" if better == "none" else f"; {better} is better")
    if len(table.metrics) > 2 and len(table.metrics) in (len(names["higher"]), len(names["lower"])):
        return f"{table.metrics[0].better.capitalize()} is better for every metric"
    ways = [f"{way} is better for {_some(names[way])}" for way in ("higher", "lower") if names[way]]
    text = "; ".join(ways)
    return text[:1].upper() + text[1:]


def _division(table: Table) -> str:
    along = table.along
    if along is None or not table.is_relative:
        return ""
    if table.style.display == "share":
        is_cdf = table.chart and table.chart.type == "cdf"
        return "" if is_cdf else f"Shares add up to 100% across “{along.label}”"
    if not table.pairs:
        return ""
    short = Grid(table).short_names(table.layout.along or "").names

    def name_of(code: int) -> str:
        """Name a value as its heading does, unless that has lost words."""
        return short[code] if CUT not in short[code] else along.label_of(code) or ""

    if table.pairs[0].name:
        sign = "−" if table.is_difference else "÷"
        return "; ".join(
            f"“{pair.name}” is {name_of(pair.of)} {sign} {name_of(pair.to or 0)}"
            for pair in _shown_pairs(table)
        )
    bases = {pair.to for pair in table.pairs}
    if bases == {None}:
        base = f"the best {along.label}"
    elif len(bases) == 1:
        base = qualified(along.label, name_of(table.pairs[0].to or 0))
    elif table.base:
        groups = " and ".join(table.axes[name].label for name in table.layout.within if name in table.axes)
        base = f"the {table.base} {along.label}" + (f" of each {groups}" if groups else "")
    else:
        base = f"the {along.label} after the slash"
    return f"{AGAINST[table.style.display]} {base}"


def _shown_pairs(table: Table) -> list[Pair]:
    return (
        [table.pairs[index] for index in table.shown_cells["pair"].drop_nulls().unique().sort()]
        if table.is_cut
        else table.pairs
    )


def _ranking(table: Table, ranking: Ranking) -> str:
    if (axis := table.axes.get(ranking.name)) is None or not (
        ranking.cuts or ranking.has_incomplete or (ranking.order and ranking.is_of_other_ratios)
    ):
        return ""  # a plain ranking shows itself
    fewest, most = ranking.counts
    if ranking.cuts:
        of = f"{most:,}" if fewest == most else f"up to {most:,}"
        text = f"“{axis.label}”: the {ranking.order or 'first'} {ranking.top:,} of {of}"
    else:
        text = f"“{axis.label}”: {ranking.order} first"
    if groups := [table.axes[name].label for name in ranking.within if name in table.axes]:
        text += f" for each {' and '.join(groups)}"
    if ranking.order and ranking.is_of_other_ratios:
        text += ", as the report ranks them"
    if ranking.has_incomplete:
        text += "; incomplete results rank last"
    if ranking.cuts and ranking.name in table.layout.summarised and table.shown_cells["stat"].count():
        text += "; summaries cover all"
    return text


def _chart_summaries(table: Table) -> str:
    """Say how many rows a chart's summaries are of, which a table shows by having them."""
    if not table.chart:
        return ""
    cells = table.shown_cells.select("kind", "value", "n", "total").filter(kind="summary").drop_nulls()
    partial = cells.filter(pl.col("n") < pl.col("total"))
    if partial.is_empty():
        return f"Summaries cover all {_span(cells['total'])} rows" if (cells["total"] > 1).any() else ""
    some = "Summaries" if partial.height == cells.height else "Some summaries"
    moves = " or ".join(
        table.shown_cells[ZEROS].str.extract_all(r"\w+ \w+ zero").explode().drop_nulls().unique().sort()
    )
    text = f"{some} cover {_span(partial['n'])} of {_span(partial['total'])} rows"
    return f"{text}, and leave out some that {moves}" if moves else text


def _repeats(table: Table) -> str:
    cells = table.shown_cells.select("kind", "value", "n", PROCESSES, ARITHMETIC, MARGIN, COUNTED)
    cells = cells.filter(pl.col("kind") != "summary", pl.col("value").is_not_null())
    if cells.is_empty():
        return ""
    if cells["n"].max() == 1 and not cells[ARITHMETIC].any():
        is_untested = (
            "ratio" in table.shown and table.pairs and not table.shown_cells["verdict"].is_in(TESTED).any()
        )
        are_bare = cells[MARGIN].has_nulls()
        return "Single runs, so noise cannot be told from change" if is_untested and are_bare else ""
    is_mixed = cells[ARITHMETIC].any() and cells[ARITHMETIC].has_nulls()
    center = "arithmetic mean" if cells[ARITHMETIC].any() and not is_mixed else CENTERS[table.style.center]
    if cells[COUNTED].count():
        center = "stated mean" if cells[COUNTED].count() == cells.height else f"stated mean or the {center}"
    text = (
        f"Values are the {center} of {_span(cells['n'])} {'repeats' if cells[PROCESSES].count() else 'runs'}"
    )
    if is_mixed:
        text += ", or the arithmetic mean on both sides where a repeat is zero or negative"
    if table.chart and not table.chart.stack and table.shown_cells["low"].count():
        text += f"; error bars are {_intervals(table)}"
    return text


def _margins(table: Table) -> str:
    cells = table.shown_cells.select("kind", "note", MARGIN, COUNTED).drop_nulls(MARGIN)
    values = cells.filter(kind="value")
    parts = []
    if values.height and not table.chart:
        parts.append(
            "± is as the files state it" if values[COUNTED].has_nulls() else "± is the standard deviation"
        )
    if OVERLAP in cells["note"]:
        parts.append("where the sides’ stated ranges overlap, a change may be noise")
    text = "; ".join(parts)
    return text[:1].upper() + text[1:]


def _brackets(table: Table) -> str:
    has_some = table.style.intervals and table.shown_cells["low"].count()
    return f"Brackets hold {_intervals(table)}" if has_some else ""


def _intervals(table: Table) -> str:
    """Name the intervals, and what they are of where that is not the centre that is shown."""
    is_unsigned = (pl.col("kind") == "ratio") & pl.col(RATIO_HIGH).is_null() & table.is_difference
    tested = pl.when(is_unsigned).then(pl.lit("mean")).otherwise(pl.lit("geomean"))
    shown = pl.when(ARITHMETIC).then(pl.lit("mean")).otherwise(pl.lit(table.style.center))
    cells = table.shown_cells.select("low", tested=tested, shown=shown).drop_nulls("low")
    if (cells["tested"] == cells["shown"]).all():
        return "95% intervals"
    return "95% intervals of " + " or ".join(f"{CENTERS[name]}s" for name in sorted(cells["tested"].unique()))


def _processes(table: Table) -> str:
    """Say what the verdicts or the error bars rest on, where that is not independent runs."""
    cells = table.shown_cells.select("kind", "low", PROCESSES).drop_nulls("low")
    has_verdicts = (cells["kind"] == "ratio").any()
    counts = (cells.filter(kind="ratio") if has_verdicts else cells)[PROCESSES]
    if not counts.count() or not (has_verdicts or table.chart or table.style.intervals):
        return ""
    processes = f"{_span(counts)} process{'' if counts.max() == 1 else 'es'}"
    return (
        f"{'Verdicts' if has_verdicts else 'They'} rest on {processes}{' a side' if has_verdicts else ''}"
        f"{', or on independent runs' if counts.has_nulls() else ''}: "
        "iterations of one process count as one run, "
        f"and processes are assumed to differ by {LEAST_DEVIATION:.1%} or more"
    )


def _span(counts: pl.Series) -> str:
    least, *others = counts.drop_nulls().unique().sort()
    return f"{least:,} to {others[-1]:,}" if others else f"{least:,}"


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
