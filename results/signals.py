"""How the reports hear of new data, without this app knowing of them."""

from dataclasses import dataclass, field

from django.dispatch import Signal

from results.models import Dataset
from results.snapshots import number_changes


@dataclass
class Dependents:
    """Filled in by the receiver: paths of the reports that read a dataset."""

    overview: str = ""
    written: list[str] = field(default_factory=list)
    following: list[str] = field(default_factory=list)  # these show new data to non-members at once


# Sent inside the writing transaction, with `dataset`, `changed` and `dependents`.
dataset_written = Signal()
# Sent before it when a correction of columns reads a file again, with the uploads `old` and `new`.
upload_read_again = Signal()
# Sent with the `names` of a project and a dataset that a form gave. A receiver updates former ones.
names_given = Signal()


def announce(dataset: Dataset, *, changed: bool) -> Dependents:
    """Tell the receivers of a write. A change gets the next sequence number. Callers hold the lock."""
    if changed:
        number_changes(dataset)
    dependents = Dependents()
    dataset_written.send(Dataset, dataset=dataset, changed=changed, dependents=dependents)
    return dependents
