"""Headers such as `date [note]`, for the columns of an export that would be read back in another role."""

from collections.abc import Callable

from results.formats import reader
from results.formats.column_hints import Role
from results.formats.combine import Dataset
from results.formats.problems import InputError
from results.formats.rows import Rows, dim_column, metric_column, name_key, note_column
from results.formats.shape import Shape

Marks = dict[str, Role]

_MOST_TRIES = 3


def needed_marks(dataset: Dataset, write: Callable[[Marks], str]) -> Marks:
    """Return the fewest marks that will do, so that other programs find the plain names."""
    shape = dataset.shape
    roles: Marks = {metric.name: "metric" for metric in shape.metrics}
    roles.update((name, "note") for name in shape.notes)
    roles.update((name, "repeat" if name in shape.repeats else "dimension") for name in shape.dimensions)
    marks: Marks = {}
    for _ in range(_MOST_TRIES):
        try:
            rows = reader.read(write(marks).encode())
        except InputError:
            wrong = [name for name, role in roles.items() if role != "metric"]
        else:
            wrong = [name for name, role in roles.items() if not _survives(name, role, dataset, rows)]
        if marks.keys() >= set(wrong):
            return marks
        marks |= {name: roles[name] for name in wrong}
    return roles


def _survives(name: str, role: Role, dataset: Dataset, rows: Rows) -> bool:
    column = {"metric": metric_column, "note": note_column}.get(role, dim_column)
    read_back = {name_key(each.name): each for each in rows.frame}
    cells = read_back.get(name_key(column(name)))
    if cells is None or (role == "repeat") != (name_key(name) in map(name_key, Shape.of(rows).repeats)):
        return False
    # Where rows were stacked, it is the metrics that need a mark.
    return role == "metric" or len(cells) != dataset.frame.height or cells.equals(dataset.frame[column(name)])
