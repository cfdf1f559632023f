"""A metric that has a unit in one file and none in another, or a unit of another kind."""

from collections.abc import Iterable
from dataclasses import replace

from results.formats.column_hints import ColumnHints
from results.formats.problems import Problem
from results.formats.rows import SPREAD_COLUMNS, Metric, Rows, metric_column, name_key
from results.formats.values.names import customary_unit
from results.formats.values.units import unit_kind

Files = Iterable[tuple[str, list[Metric]]]  # each one's name and metrics


def measured(rows: Rows) -> list[Metric]:
    """Return the metrics whose unit matters: those with a value that is not zero."""
    columns = ((metric, rows.frame.get_column(metric_column(metric.name))) for metric in rows.metrics)
    return [metric for metric, values in columns if values.max() or values.min()]


def measure_of(unit: str | None) -> str:
    """Return a word for what a unit measures. Metrics of one name must agree in it."""
    kind = unit_kind(unit) or unit or "unitless"
    return "rate" if kind == "count/time" else kind.replace("/", "_per_")


def apart_name(name: str, unit: str | None) -> str:
    return f"{name}_{measure_of(unit)}"


def named_apart(rows: Rows, hints: ColumnHints, *, guess: bool) -> Rows:
    """Rename each metric whose name the dataset uses for another measure, if it has a name for this one."""
    for metric in rows.metrics:
        key = name_key(metric.name)
        unit = metric.unit or (customary_unit(metric.name) if guess else None)
        known, apart = hints.metrics.get(key), hints.metrics.get(name_key(apart_name(metric.name, unit)))
        if not (known and apart) or measure_of(known.unit) == measure_of(unit):
            continue
        if metric_column(apart.name) in rows.frame.columns:
            continue
        columns = {column(metric.name): column(apart.name) for column in (metric_column, *SPREAD_COLUMNS)}
        message = f"`{metric.name}` measures something else in other files, so here it is `{apart.name}`"
        renamed = replace(metric, name=apart.name, unit=unit)
        rows = replace(
            rows,
            frame=rows.frame.rename(columns, strict=False),
            metrics=[renamed if each is metric else each for each in rows.metrics],
            warnings=[*rows.warnings, Problem(message, column=metric.name)],
        )
    return rows


def find_unit_gap(added: Files, held: Files = ()) -> Problem | None:
    """Return the first gap that the added files open. One among the files that a dataset holds is let be."""
    bare: dict[str, tuple[str, bool]] = {}
    stated: dict[str, tuple[str, Metric]] = {}
    for files, is_held in ((held, True), (added, False)):
        for file, metric in ((file, metric) for file, metrics in files for metric in metrics):
            key = name_key(metric.name)
            if not metric.unit:
                bare[key] = file, is_held
            elif unit_kind(metric.unit) not in (None, "factor"):  # `rows` and `x` have no multiples
                stated[key] = file, metric
            if not is_held and key in bare and key in stated:
                return _gap(*bare[key], *stated[key])
    return None


def _gap(file: str, is_held: bool, other: str, metric: Metric) -> Problem:
    option = f"`unit={metric.name}=UNIT`, such as `unit={metric.name}={metric.unit}`"
    cure = (
        f"first set its unit on the dataset's page, or upload {_named(file)} again with {option}"
        if is_held
        else f"say which with {option}"
    )
    message = (
        f"`{metric.name}` has no unit in {_named(file)}, but is in {metric.unit} in {_named(other)}, "
        f"and the two may differ; {cure}"
    )
    return Problem(message, column=metric.name)


def _named(file: str) -> str:
    return f"`{file}`" if file else "the input"
