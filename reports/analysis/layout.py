"""Which dimensions go across, down and into facets, and which a summary folds."""

from dataclasses import dataclass, field

from reports.analysis.data import METRIC, Data
from reports.analysis.errors import BlockError
from reports.analysis.kinds import BUILD, WORKLOAD, is_work
from reports.analysis.language.expression import names_in
from reports.analysis.language.spec import Block, ChartBlock, FactsBlock, TableBlock
from reports.analysis.ordering import sizes
from results.formats.rows import TIME, dim_column, name_key


@dataclass(frozen=True)
class Layout:
    """Where each dimension goes. For a chart, `rows` is the x axis and `cols` the series."""

    facet: list[str]
    rows: list[str]
    cols: list[str]
    along: str | None = None
    within: list[str] = field(default_factory=list)
    summarised: list[str] = field(default_factory=list)

    @property
    def placed(self) -> list[str]:
        return [*self.facet, *self.rows, *self.cols]

    @property
    def keys(self) -> list[str]:
        """Return the dimensions that tell one value cell from another."""
        return list(dict.fromkeys([*self.placed, *self.summarised, METRIC]))


def placed_names(spec: Block) -> set[str]:
    names = [name for _, each in _written_places(spec).values() for name in each or []]
    if spec.compare:
        names += [spec.compare.along, *spec.compare.within]
    return {name_key(name) for name in names}


def folded_names(spec: Block) -> set[str]:
    """Return the names that the block's `reduce` steps fold."""
    return {name_key(name) for step in spec.reduce for name in step.over}


def all_names(spec: Block) -> set[str]:
    """Return every name in the block that could be a dimension's."""
    names = [*spec.where, *spec.order, *(rule.by for rule in spec.group.values())]
    names += [spec.last.over] if spec.last and spec.last.over else []
    names += [
        name
        for text in [*(d.expr for d in spec.derive.values()), *spec.check.values()]
        for name in names_in(text)
    ]
    return placed_names(spec) | folded_names(spec) | {name_key(name) for name in names}


def is_distribution(spec: Block) -> bool:
    return isinstance(spec, ChartBlock) and spec.type in ("box", "cdf")


def measured_names(spec: ChartBlock) -> list[str]:
    """Return what a box or a cdf is of: metrics, or the dimension of a histogram's buckets."""
    return (spec.x if spec.type == "cdf" else None) or spec.y


def bucket_dimension(data: Data, spec: ChartBlock) -> str | None:
    """Return the dimension of the buckets, if a box or a cdf is of a histogram."""
    shared = [spec.compare.along] if spec.compare and spec.compare.display == "share" else []
    dimensions = {name_key(name): name for name in data.dimensions}
    keys = map(name_key, [*measured_names(spec), *shared])
    return next((dimensions[key] for key in keys if key in dimensions), data.buckets)


def place(data: Data, spec: Block) -> Layout:
    taken: list[str] = []
    facet, rows, cols = (_resolved(data, key, names, taken) for key, names in _written_places(spec).values())
    facet = facet or []
    along, within = _compared(data, spec, taken)
    is_scatter = isinstance(spec, ChartBlock) and spec.type == "scatter"
    if is_scatter and METRIC in (*taken, along):
        raise BlockError(
            "a scatter chart's metrics are its axes, so `metric` cannot be placed or compared", "type"
        )
    several_metrics = len(data.metrics) > 1
    if isinstance(spec, ChartBlock) and is_distribution(spec):
        return _of_distributions(data, spec, Layout(facet, rows or [], cols or [], along, within))
    if isinstance(spec, ChartBlock) and spec.stack and cols is None:
        cols = _parts(data, spec, taken, along)
        taken += cols

    if along and along not in taken and _stacks_differences(spec):
        rows = [*(rows if rows is not None else _unplaced(data, spec, [*taken, along])), along]
        taken += rows
    elif along and along not in taken:
        cols = [along, *(cols or [])]
        taken.append(along)
    if (
        METRIC not in taken
        and several_metrics
        and (is_scatter or (cols is None and isinstance(spec, TableBlock)))
    ):
        cols = [*(cols or []), METRIC]
        taken.append(METRIC)
    rest = [name for name in data.dimensions if name not in taken]
    if rows is None:
        rest = [name for name in rest if not _is_alias(data, name, along, within)] or rest
    unplaced_metric = [METRIC] if several_metrics and METRIC not in taken else []

    if isinstance(spec, ChartBlock):
        if rows is None:
            rows, rest = ([], rest) if spec.summary else (rest, [])
        facet = [*unplaced_metric, *facet, *(name for name in within if name in rest)]
        unplaced = [name for name in rest if name not in facet] if spec.summary else []
        summarised = [name for name in unplaced if not goes_with(data, name, along, within)] or unplaced
        return Layout(facet, rows, cols or [], along, within, summarised)

    if rows is None:
        rows = [*unplaced_metric, *sorted(rest, key=lambda name: name not in within)]
    else:
        grouping = [name for name in rest if name in within or (spec.summary and name in data.groups)]
        facet, rows = [*unplaced_metric, *facet], [*grouping, *rows]
    summarised = _summarised(facet, rows, along, {*within, *data.groups}) if spec.summary else []
    if spec.summary and not summarised and not data.frame.is_empty():
        raise BlockError("a summary runs down the rows, and this table has no dimension there", "summary")
    return Layout(facet, rows, cols or [], along, within, summarised)


def _stacks_differences(spec: Block) -> bool:
    """Return whether each compared value needs a stack of its own, since only its parts add up."""
    return (
        isinstance(spec, ChartBlock) and spec.stack and bool(spec.compare and spec.compare.display != "share")
    )


def _unplaced(data: Data, spec: Block, taken: list[str]) -> list[str]:
    return [] if spec.summary else [name for name in data.dimensions if name not in taken]


def _parts(data: Data, spec: ChartBlock, taken: list[str], along: str | None) -> list[str]:
    """Return what a stack is made of, where `series` does not say."""
    if spec.compare and spec.compare.display == "share":
        return []
    if len(data.metrics) > 1 and METRIC not in (*taken, along):
        return [METRIC]
    return [name for name in data.dimensions if name not in (*taken, along)][-1:]


def _of_distributions(data: Data, spec: ChartBlock, written: Layout) -> Layout:
    """Give each box or curve its dimensions. It takes in the rest."""
    buckets, along = bucket_dimension(data, spec), written.along
    if buckets in written.placed:
        raise BlockError(f"`{buckets}` holds the histogram's buckets, so it cannot be placed too", "type")
    taken = [*written.placed, buckets, along]
    rest = [name for name in data.dimensions if name not in taken]
    metric = [METRIC] if len(data.metrics) > 1 and METRIC not in taken else []
    facet = [*metric, *written.facet, *(name for name in written.within if name in rest)]
    rows, cols, summarised = written.rows, written.cols, []
    is_open = spec.x is None if spec.type == "box" else spec.series is None
    if along and not buckets:
        own = [] if along in written.placed else [along]
        summarised = [
            name for name in rest if name not in facet and not goes_with(data, name, along, written.within)
        ]
    else:
        own = [name for name in rest if is_open and name_key(name) != TIME]
    if spec.type == "box" and is_open:
        rows = own
    else:
        cols = [*own, *cols]
    if buckets and spec.type == "cdf":
        rows = [buckets]
    elif buckets:
        summarised = [buckets]
    return Layout(facet, rows, cols, along, written.within, summarised)


def _written_places(spec: Block) -> dict[str, tuple[str, list[str] | None]]:
    """Return for facet, rows and cols the key that this kind of block uses, and what it holds."""
    places: dict[str, tuple[str, list[str] | None]] = {"facet": ("facet", spec.facet)}
    if isinstance(spec, ChartBlock):
        x = None if spec.type in ("scatter", "cdf") else spec.x
        return places | {"rows": ("x", x), "cols": ("series", spec.series)}
    if isinstance(spec, FactsBlock):
        return places | {"rows": ("rows", []), "cols": ("along", [spec.along])}
    assert isinstance(spec, TableBlock)
    return places | {"rows": ("rows", spec.rows), "cols": ("cols", spec.cols)}


def _resolved(data: Data, key: str, written: list[str] | None, taken: list[str]) -> list[str] | None:
    if written is None:
        return None
    names = [data.axis(name, key) for name in written]
    for name in names:
        if name in taken:
            raise BlockError(f"`{name}` is placed twice", key)
        taken.append(name)
    return names


def _compared(data: Data, spec: Block, placed: list[str]) -> tuple[str | None, list[str]]:
    if spec.compare is None:
        return None, []
    along = data.axis(spec.compare.along, "compare", "along")
    within = [data.axis(name, "compare", "within") for name in spec.compare.within]
    if along in within:
        raise BlockError(f"`{along}` cannot be compared within itself", "compare", "within")
    if extra := [name for name in within if name not in (METRIC, *data.dimensions, *placed)]:
        raise BlockError(f"`{extra[0]}` must also be placed, in `facet` or `rows`", "compare", "within")
    return along, list(dict.fromkeys(within))


def goes_with(data: Data, name: str, along: str | None, within: list[str]) -> bool:
    """Return whether a dimension only describes the compared sides, as a product does its versions."""
    if along is None or along == METRIC or within or must_match(name, along):
        return False
    pairs = data.frame.select(dim_column(along), dim_column(name)).unique()
    return pairs.to_series(0).is_unique().all() and pairs.to_series(1).n_unique() > 1


def must_match(name: str, along: str) -> bool:
    """Return whether it must be the same on both sides of a ratio. Tests may differ in their load."""
    return is_work(name) and not (WORKLOAD.fullmatch(along) and not WORKLOAD.fullmatch(name))


def _is_alias(data: Data, name: str, along: str | None, within: list[str]) -> bool:
    """Return whether placing it would give each side a row of its own, and so leave no ratio.

    A size that differs between builds stays: their ratio would pass for a change.
    """
    if along is None or name in data.groups or not goes_with(data, name, along, within):
        return False
    values = data.frame[dim_column(name)].unique()
    is_size = sizes(values.drop_nulls()) is not None and not (BUILD.search(name) or WORKLOAD.fullmatch(along))
    return len(values) == data.frame[dim_column(along)].n_unique() and not is_size


def _summarised(facet: list[str], rows: list[str], along: str | None, groups: set[str]) -> list[str]:
    """Return what a column runs down through: the rows' dimensions, or failing those the facets'."""
    down, panels = ([name for name in names if name not in (METRIC, along)] for names in (rows, facet))
    choices: tuple[list[str], ...] = (
        [name for name in down if name not in groups],
        [name for name in panels if name not in groups],
        [name for name in rows if name == along != METRIC],
        down,
    )
    return next(filter(None, choices), [])


def key_columns(layout: Layout, without: str | None = None) -> list[str]:
    return [dim_column(name) for name in layout.keys if name != without]
