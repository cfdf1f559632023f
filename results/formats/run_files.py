"""The folder that `benchsite run` writes. Its files hold only what was printed, so their names say the rest.

    2026-03-01T020000Z-setup=kqzvbm/1-config=old/run1.stdout, run1.stderr, run2.exit-1.failed

A name stays with a file in parts, in exports and when it is read again.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from results.formats.labels import add_labels
from results.formats.options import ReadOptions
from results.formats.rows import Rows, dim_column, find_name, note_column

CONFIG = "config"
WALL_TIMES = "wall-times.csv"
_VARIANT = re.compile(r"(?:^|/)\d{1,4}-config=([^/]+)/[^/]+$")
_SETUP = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z-setup=([a-z]{6})/")
_FAILED = re.compile(r"(?:^|/)run\d{1,9}\.(?:exit-(-?\d{1,10})|(SIG[A-Z0-9]{1,10}))\.failed$")


def variant_of(name: str) -> str | None:
    return found[1] if (found := _VARIANT.search(name)) else None


def given_orders(names: Sequence[str]) -> dict[str, list[str]]:
    """Return the variants and the set-ups in the order that they were run, of names in natural order."""
    return {
        dimension: list(dict.fromkeys(found[1] for name in names if (found := pattern.search(name))))
        for dimension, pattern in ((CONFIG, _VARIANT), ("setup", _SETUP))
    }


def start_of(name: str) -> str:
    """Return the folder that has all the files of one `benchsite run`."""
    return _VARIANT.sub("", name) if variant_of(name) else name.rpartition("/")[0]


def ran_apart(one: str, other: str) -> bool:
    """Return whether two files are each of their own `benchsite run`, and so no copies."""
    first, second = _SETUP.search(one), _SETUP.search(other)
    return bool(first and second and first[0] != second[0])


def failure_of(name: str) -> str | None:
    found = _FAILED.search(name)
    return found and (f"it exited with status {found[1]}" if found[1] else f"it was ended by {found[2]}")


def with_labels(rows: Rows, name: str, options: ReadOptions) -> Rows:
    """Add the options' labels, and the file's variant as `config`, unless they give another."""
    variant = variant_of(name)
    rows = add_labels(_without_own_config(rows) if variant else rows, name, options)
    if not variant or find_name(CONFIG, [*rows.labels]):
        return rows
    return add_labels(rows, name, ReadOptions(label={CONFIG: variant}))


def _without_own_config(rows: Rows) -> Rows:
    """Rename a column `config` that the command printed, since the variants take that name."""
    if not (own := find_name(CONFIG, [*rows.dimensions, *rows.notes])):
        return rows
    column, new = dim_column if own in rows.dimensions else note_column, f"printed_{own}"
    return replace(
        rows,
        frame=rows.frame.rename({column(own): column(new)}),
        dimensions=[new if each == own else each for each in rows.dimensions],
        notes=[new if each == own else each for each in rows.notes],
        across=new if rows.across == own else rows.across,
    )
