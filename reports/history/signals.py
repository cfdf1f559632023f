"""How alerts hear of findings. Each is sent inside the transaction."""

from django.dispatch import Signal

finding_opened = Signal()  # with `finding`; not for the old changes of an imported history
finding_undone = Signal()  # with `finding`, if it was announced as opened
finding_assigned = Signal()  # with `finding` and `by`
finding_commented = Signal()  # with `comment`
