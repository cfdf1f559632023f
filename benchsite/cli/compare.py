"""`benchsite compare`: a table for each metric, as on a dataset's overview."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from benchsite.cli.compare_files import read_sides
from benchsite.cli.errors import explaining_errors
from benchsite.client import console
from reports.analysis import pipeline
from reports.analysis.data import FILE, FILE_GROUP, METRIC, Data, has_any, is_result
from reports.analysis.errors import BlockError, spelled
from reports.analysis.language.document import parse
from reports.analysis.language.spec import FactsBlock, TableBlock
from reports.analysis.layout import goes_with, placed_names
from reports.analysis.overview import overview_source
from reports.analysis.overview.answer import always_failed
from reports.analysis.run_axes import moving_with
from reports.analysis.stages import select
from reports.analysis.stages.names import with_parts
from reports.analysis.table import Table
from reports.render.table.cells_json import table_json
from reports.render.table.text import table_text
from results.formats.combine import Dataset
from results.formats.options import parse_options
from results.formats.output import aligned
from results.formats.problems import InputError, quoted
from results.formats.rows import dim_column, metric_column, name_key

DATASET = "results"


@explaining_errors()
def compare(arguments: argparse.Namespace) -> None:
    by_file = len(arguments.paths) > 1 and arguments.along in (None, FILE)
    sides = read_sides(arguments.paths, parse_options(arguments.options), by_file=by_file)
    console.warn([warning.to_json() for warning in sides.warnings])
    along = sides.dimension if by_file else arguments.along
    dataset, keys = (sides.dataset, {"compare": {"along": along}}) if along else _as_overview(sides.dataset)
    if arguments.base is not None:
        keys["compare"] = {"along": keys["compare"]["along"], "base": sides.named(arguments.base)}
    keys |= {"center": arguments.center, **({"order": {along: sides.names}} if by_file else {})}
    try:
        tables, facts = list(_tables(dataset, keys)), _facts(dataset, keys)
    except BlockError as error:
        raise InputError(str(error)) from None
    if arguments.json:
        described = {"tables": {table.id: table_json(table) for table in tables}}
        print(json.dumps(described | ({"facts": table_json(facts[0])} if facts else {}), allow_nan=False))
    else:
        text = "\n\n\n".join("\n\n".join([table_text(table), *_tests(table)]) for table in tables + facts)
        sys.stdout.buffer.write(f"{text}\n".encode())


def _as_overview(dataset: Dataset) -> tuple[Dataset, dict[str, Any]]:
    """Return the rows that the site's overview of these files would compare, and the keys that say how."""
    for spec in (block.spec for block in parse(overview_source(DATASET, dataset)).blocks.values()):
        if spec.compare:
            dataset, _ = with_parts(dataset, spec.paths, spec.split)
            rows = dataset.frame.filter(
                has_any(each for each in dataset.shape.metrics if each.name in spec.metrics)
            )
            unplaced = [
                name
                for name in dataset.shape.key_dimensions.values()
                if name_key(name) not in placed_names(spec) and rows[dim_column(name)].n_unique() > 1
            ]
            shape = replace(dataset.shape, repeats=[*dataset.shape.repeats, *unplaced])
            order = {name: given for name, given in spec.order.items() if isinstance(given, list)}
            keys = {"compare": spec.compare.model_dump(exclude_defaults=True), "order": order}
            return replace(dataset, shape=shape), keys
    dimensions = [name for name in dataset.shape.dimensions if name not in dataset.shape.repeats]
    hint = f", or --along one of {quoted(dimensions)}" if dimensions else ""
    unlike = f"nothing here looks like builds or settings to compare; give two files{hint}"
    raise InputError(" ".join(always_failed(dataset)) or unlike)


def _tables(dataset: Dataset, keys: dict[str, Any]) -> Iterator[Table]:
    results = dataset.frame.filter(is_result(dataset))
    metrics = sorted(dataset.shape.metrics, key=lambda metric: metric.better == "none")
    names = [metric.name for metric in metrics if results[metric_column(metric.name)].count()]
    if not names:
        raise InputError(
            "there are only samples over time here; to compare those, write a report with `reduce`"
        )
    known = [*dataset.shape.dimensions, FILE, FILE_GROUP, METRIC]
    along = spelled("dimension", keys["compare"]["along"], known)
    source, failures, has_ratios = select.Source(dataset), [], False
    apart_by: list[str] = []
    for group in [names] if along == METRIC else [[name] for name in names]:
        own = results.filter(pl.any_horizontal(pl.col(metric_column(name)).is_not_null() for name in group))
        rows = [
            name
            for name in dataset.shape.dimensions
            if name != along and name not in dataset.shape.repeats and own[dim_column(name)].n_unique() > 1
        ]
        moving = moving_with([name_key(along)], own, dataset.shape.dimensions)
        sides = Data(own, rows, [], [], [], [])
        is_dimension = along in dataset.shape.dimensions
        rows = [
            name
            for name in rows
            if name not in moving and not (is_dimension and goes_with(sides, name, along, []))
        ]
        apart_by += rows
        apart = source.files.apart(own, [metric for metric in metrics if metric.name in group])
        if apart and along not in {apart, FILE} - {*dataset.shape.dimensions}:
            rows.append(apart)
        # A metric that only one of the tests has must still say which.
        named = [
            name
            for name in dataset.shape.key_dimensions.values()
            if name != along
            and own[dim_column(name)].n_unique() == 1 < results[dim_column(name)].drop_nulls().n_unique()
            and own[dim_column(name)].count()
        ]
        layout = {"rows": rows, "summary": ["geomean"]} if rows else {"rows": named or [along]}
        spec = TableBlock.model_validate({"from": DATASET, "metrics": group, **layout, **keys})
        name = METRIC if along == METRIC else group[0]
        spec = spec.model_copy(update={"id": name, "title": name})
        try:
            table = pipeline.tabulate(spec, pipeline.prepare(spec, source, {}, _no_join))
        except BlockError as error:
            failures.append((name, error))  # such as a metric that the base lacks
            continue
        has_ratios |= table.cells.filter(pl.col("kind") == "ratio")["value"].count() > 0
        yield table
    if failures and not has_ratios:
        raise failures[0][1]
    if not has_ratios:
        same = f" at the same {quoted(dict.fromkeys(apart_by))}" if apart_by else ""
        raise InputError(
            f"no result has two values of `{along}` to divide{same}; `benchsite read` shows the rows"
        )
    console.warn([{"message": f"`{name}` is left out: {error}"} for name, error in failures])


def _facts(dataset: Dataset, keys: dict[str, Any]) -> list[Table]:
    """Return the table of what else differed, if anything did."""
    along = keys["compare"]["along"]
    if along == METRIC or not any(dataset.facts):
        return []
    own = {"id": "facts", "title": "What else differed", "along": along, "order": keys.get("order", {})}
    spec = FactsBlock.model_validate({"from": DATASET, **own})
    table = pipeline.tabulate(spec, pipeline.prepare(spec, select.Source(dataset), {}, _no_join))
    return [table] if table.cells.height else []


def _no_join(block: str) -> Any:
    raise BlockError(f"there is no block `{block}`")


def _tests(table: Table) -> list[str]:
    """Return the tests behind the verdicts as text. The site shows them in a cell's panel."""
    cells = [cell for cell in table_json(table)["cells"] if cell["kind"] == "ratio" and cell["p"] is not None]
    if not cells:
        return []
    varying = [name for name in cells[0]["dims"] if len({cell["dims"].get(name) for cell in cells}) > 1]
    interval = "95% interval" if table.style.center == "geomean" else "95% interval of the geomeans"
    rows = [[*varying, "pair", "verdict", "ratio", interval, "p", "q", "n"]]
    for cell in cells:
        labels = [cell["dims"].get(name) or "" for name in varying]
        ends = " to ".join("?" if cell[end] is None else f"{cell[end]:.3f}" for end in ("low", "high"))
        numbers = [f"{cell['value']:.3f}", ends, f"{cell['p']:.2g}", f"{cell['q']:.2g}", str(cell["n"])]
        rows.append([*labels, cell["pair"], cell["verdict"], *numbers])
    return ["\n".join(aligned(rows, len(varying) + 2))]
