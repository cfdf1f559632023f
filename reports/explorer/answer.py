"""A question's block and table, or what to change."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, NoReturn

import polars as pl

from reports.analysis import pipeline
from reports.analysis.data import METRIC
from reports.analysis.errors import BlockError
from reports.analysis.language.document import parse
from reports.analysis.language.markup import fenced
from reports.analysis.overview.markdown import Keys, as_yaml, slug
from reports.analysis.stages.select import Source
from reports.analysis.table import Table
from reports.explorer import advice, filters
from reports.explorer.advice import Notice, UnanswerableError
from reports.explorer.choices import Choices
from reports.explorer.placing import (
    AUTOMATIC_WORDS,
    BUCKETS,
    COLS,
    DISTRIBUTIONS,
    FACET,
    PLACES,
    REPEATS,
    ROWS,
    SPREAD,
    Placing,
    place_words,
)
from reports.explorer.question import FOLDS, Question
from reports.explorer.readings import Reading
from reports.explorer.rows import Rows
from results.formats.problems import InputError
from results.formats.rows import dim_column


def answer(
    dataset: str, query: str, readings: Sequence[Reading], load: Callable[[Reading], Source]
) -> tuple[Table | None, dict[str, Any]]:
    """Return the table that an address asks for, if there is one, and all else that the page shows."""
    choices, table, text, problem = Choices(query), None, "", None
    try:
        if not readings:
            raise UnanswerableError("This dataset has no results.")
        name = choices.one("data", "Data", {each.name: each.label for each in readings})
        reading = next(each for each in readings if each.name == name)
        question = Question(Rows(dataset, load(reading), reading, readings, choices), choices)
        text = _block(question)
        [block] = parse(text).blocks.values()
        table = pipeline.tabulate(
            block.spec, pipeline.prepare(block.spec, question.rows.source, {}, _no_join), with_repeats=True
        )
        choices.notices += advice.of_table(table, question.pooled)
    except UnanswerableError as error:
        problem = error.notice
    except BlockError as error:
        problem = advice.of_error(error, {name: each.chosen for name, each in choices.fields.items()})
    except InputError as error:
        problem = Notice(f"These choices make no block: {error.problems[0].message}.")
    return table and replace(table, warnings=[]), {
        "dataset": dataset,
        "block_text": text if table else "",
        "problem": problem and asdict(problem),
        "notices": [asdict(each) for each in choices.notices],
        "sections": choices.sections(),
        "unshown": choices.unshown(),
    }


def _no_join(block: str) -> NoReturn:
    raise BlockError(f"there is no block `{block}`", "join")


def _block(question: Question) -> str:
    rows, kind = question.rows, question.kind
    frame = rows.narrowed({"where": question.where, "last": question.last}, rows.dimensions)
    _refuse_senseless(question, frame)
    places = _places(question, frame)

    def at(*wanted: str) -> list[str]:
        return [name for name, place in places.items() if place in wanted]

    metrics, placed = (
        [metric.name for metric in rows.metrics],
        [name for name in at(*PLACES) if name != METRIC],
    )
    present = {name: set(frame[dim_column(name)].unique()) for name in placed}
    labels = {
        name: {old: new for old, new in rows.labels(name).items() if old in present[name]} for name in placed
    }
    pooled = at(REPEATS) if question.compare else at(REPEATS, SPREAD)
    where = dict(question.where)
    if rows.reading.is_samples and rows.clock not in (*placed, *at(*FOLDS)):
        where.setdefault(
            rows.clock or "time", {"not": None}
        )  # a block reads samples only if it names their time
    keys: Keys = {
        "id": slug(rows.metrics[0]) + "-chart" * (kind != "table"),
        "title": question.title,
        "from": rows.dataset,
        **rows.reading.keys,
        "derive": {name: each for name, each in rows.derived.items() if name in metrics},
        "where": where,
        "last": question.last,
        "repeats": [
            *dict.fromkeys(name for name in [*pooled, *question.pooled] if name not in rows.data.repeats)
        ],
        "reduce": next(({"over": name, "stat": places[name]} for name in at(*FOLDS)), None),
        "metrics": [] if kind == "scatter" else metrics,
        "compare": question.compare,
        "changes": "none" if rows.guess.get("changes") == "none" else None,
        **question.ranking,
        "order": _guessed_order(question, present) | question.ranking.get("order", {}),
        "summary": [question.summary] if question.summary else [],
        "rename": {name: each for name, each in labels.items() if each},
        "type": {"table": None, "stacked": "bar"}.get(kind, kind),
        "stack": kind == "stacked",
        **question.looks,
        **{"x" if kind == "cdf" else "y": name for name in at(BUCKETS)},
        FACET: at(FACET),
    }
    keys = {key: value for key, value in keys.items() if value}
    if kind not in ("scatter", "cdf"):
        keys[ROWS if kind == "table" else "x"] = at(ROWS)
    outermost = None if question.lead in rows.guess.get(COLS, []) else question.lead
    keys[COLS if kind == "table" else "series"] = sorted(at(COLS), key=lambda name: name != outermost)
    return fenced("table" if kind == "table" else "chart", as_yaml(keys))


def _guessed_order(question: Question, present: dict[str, set[str | None]]) -> Keys:
    """Return the overview's orders. Runs go backwards only in a table that does not compare them."""
    found: Keys = {}
    for name, order in question.rows.guess.get("order", {}).items():
        if name in present and isinstance(order, list):
            found[name] = [each for each in order if each in present[name]]
        elif name in present and order == "reverse" and question.kind == "table" and name != question.lead:
            found[name] = order
    return found


def _places(question: Question, frame: pl.DataFrame) -> dict[str, str]:
    """Return every dimension's place, and say in each automatic field what it came to."""
    rows, kind, lead, guess = question.rows, question.kind, question.lead, question.rows.guess
    pooled = {*rows.data.repeats, *guess.get(REPEATS, []), *question.pooled} - {lead, question.ranked}
    fixed = dict.fromkeys(pooled & {*question.places}, SPREAD if kind in DISTRIBUTIONS else REPEATS)
    if rows.clock and kind != "line" and (question.compare or kind not in DISTRIBUTIONS):
        fixed[rows.clock] = "median"
    if kind in DISTRIBUTIONS and not question.compare and BUCKETS not in question.places.values():
        fixed |= dict.fromkeys(rows.buckets[:1], BUCKETS)
    if question.way == "share" and kind == "stacked":
        fixed[lead] = COLS
    guessed = {name: place for place in PLACES for name in guess.get(place, []) if guess["kind"] == "table"}
    if (along := guess.get("compare", {}).get("along", "")) != lead:
        guessed = {name: ROWS if place == COLS else place for name, place in guessed.items() if name != along}

    def depth(name: str) -> int:
        if name == METRIC:
            return 2 if question.summary == "sum" else -2  # a total adds up the innermost
        return int(name not in guessed) if name == lead else -(name == question.ranked)

    places = Placing(
        frame,
        sorted(question.places, key=depth),
        kind,
        fixed | {name: place for name, place in question.places.items() if place},
        guessed,
        lead,
        bool(question.compare),
        question.ranked,
        [name for name, each in question.where.items() if {"in": each} != guess.get("where", {}).get(name)],
        rows.clock,
        question.summary,
    ).places()
    for name, place in places.items():
        if not question.places[name]:
            field = question.choices.fields[f"place.{name}"]
            field.options[field.chosen[0]] = (
                f"{(AUTOMATIC_WORDS | FOLDS | place_words(kind, name))[place]} (auto)"
            )
    return places


def _refuse_senseless(question: Question, frame: pl.DataFrame) -> None:
    lead, kind = question.lead, question.kind
    if not question.choices.fields["metric"].chosen:
        raise UnanswerableError("Tick a metric under “Metrics”.")
    if kind == "scatter" and len(question.rows.metrics) != 2:
        ticks = question.choices.fields["metric"]
        first, *others = dict.fromkeys([*ticks.chosen, *ticks.options])
        cures = {f"{first} and {other}": {"metric": [first, other]} for other in others[:3]}
        cure = (
            "Tick two under “Metrics”."
            if others
            else "These rows have one, so choose another under “Show as”."
        )
        raise UnanswerableError(f"A scatter plot needs two metrics, one for each axis. {cure}", cures)
    if kind in DISTRIBUTIONS and question.compare and BUCKETS in question.places.values():
        raise UnanswerableError("This kind of chart compares no histograms.", advice.VALUES_ONLY)
    for name in (lead, question.ranked):
        if (question.places.get(name) or ROWS) not in PLACES:
            cures = {"Place it automatically": {f"place.{name}": [""]}}
            raise UnanswerableError(
                f"`{name}` is compared or ranked, so its values must be kept apart.", cures
            )
    if frame.is_empty():
        raise UnanswerableError("No row is left. Loosen the filters.")
    if question.compare:
        values = frame[dim_column(lead)].drop_nulls().unique()
        if question.base is not None and question.base not in values:
            raise UnanswerableError(
                f"No row of `{question.base}` is left. Loosen the filters, or choose another under “Against”."
            )
        if len(values) < 2:
            cures = dict(advice.VALUES_ONLY)
            if lead in question.where:
                cures[f"Keep every {lead}"] = {f"{each}.{lead}": [""] for each in filters.FILTERS}
            raise UnanswerableError(f"Only one `{lead}` is left, so there is nothing to compare.", cures)
