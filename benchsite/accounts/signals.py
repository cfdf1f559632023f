"""How the apps above hear that someone lost rights. Each is sent inside the transaction that took them."""

from django.dispatch import Signal

# With `user` and `by`: a role was lowered or taken, or the user was deactivated or changed in kind.
rights_reduced = Signal()

# With `project`, `user` and `by`.
member_removed = Signal()

# With `project`, `user` and `by`, before the others: the owner `by` takes over the user's secret links.
links_kept = Signal()
