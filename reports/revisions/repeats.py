"""The repeats that a large table is stored without. A job finds them again when a cell is opened."""

from dataclasses import replace

import polars as pl
from django.db import transaction

from benchsite.accounts.models import Project
from benchsite.jobs.queue import VISITORS, enqueue, unfinished_jobs
from reports.analysis.errors import BlockError
from reports.analysis.language.document import parse
from reports.analysis.table import REPEATS, Axis, Table
from reports.models import Revision, StoredTable
from reports.revisions import previews, stored
from reports.revisions.tables import Tables
from results.uploads import digest

FIND_REPEATS = "reports.find_repeats"


def ask(project: Project, revision: Revision, block: str, user: int | None) -> previews.Result | None:
    """Return the block's table of repeats, by the ids of its cells; or None, while a job finds them."""
    table_id = revision.blocks.values_list("table", flat=True).get(name=block)
    is_working = unfinished_jobs().filter(task=FIND_REPEATS, subject=table_id).exists()
    found = next(iter(previews.find(project, [_fingerprint(table_id)]).values()), None)
    if not (found or is_working):
        with transaction.atomic():
            enqueue(FIND_REPEATS, table_id, project=project.pk, user=user or VISITORS)
    return found


def _fingerprint(table_id: int) -> str:
    return digest(FIND_REPEATS, table_id)


def store(table_id: int, repeats: Table | None = None) -> None:
    """Keep the repeats as a preview's result, unless an erasure has deleted their table."""
    tables = StoredTable.objects.filter(pk=table_id)
    if project := Project.objects.filter(pk__in=tables.values("revision__report__project")).first():
        project.lock()
        if tables.exists():
            previews.make_room(project)
            previews.save(previews.packed(project, _fingerprint(table_id), repeats))


def find(table_id: int) -> Table | None:
    """Compute the table again. Cells are matched by their names, since another release may have made it."""
    if (
        row := StoredTable.objects.select_related("revision").defer("cells").filter(pk=table_id).first()
    ) is None:
        return None
    tables = Tables(parse(row.revision.source, row.revision.params), row.revision.inputs)
    try:
        again = tables.make(row.name, with_repeats=True)[0]
    except BlockError:
        return None
    del tables  # it holds the rows
    before = stored.table_with_id(row.pk)
    if before.axes.keys() != again.axes.keys():
        return None
    keys = ["n", *(axis.column for axis in before.axes.values())]
    renumbered = (_renumbered(axis, before.axes[name]) for name, axis in again.axes.items())
    cells = again.cells.filter(kind="value").with_columns(renumbered).select(*keys, *REPEATS)
    ids = before.cells.filter(kind="value").select("id", *keys)
    return replace(again, cells=ids.join(cells, on=keys, maintain_order="left").select("id", *REPEATS))


def _renumbered(axis: Axis, like: Axis) -> pl.Expr:
    codes = {level: code for code, level in enumerate(like.levels)}
    return (
        pl.lit(pl.Series([codes.get(level) for level in axis.levels], dtype=pl.UInt32))
        .gather(axis.column)
        .alias(axis.column)
    )
