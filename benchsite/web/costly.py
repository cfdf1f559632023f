"""Costly requests run in a background process, where they cannot keep the GIL or a core from readers."""

import threading
from collections.abc import Callable
from contextvars import ContextVar

COSTLY_BYTES = 2**20  # of a body, a file or stored tables; less takes a few hundredths of a second
IN_BACKGROUND = "benchsite.in_background"  # in the `META` of a request that runs there

# The method of the request, in a thread that readers need.
foreground_method: ContextVar[str | None] = ContextVar("foreground method", default=None)
background_is_busy = ContextVar("background is busy", default=False)  # as the request began
one_at_a_time = threading.Lock()  # for work that takes several times the memory of a table


class CostlyRequest(BaseException):
    """Unwinds a request, so that the server can run it again from its start. No handler may take it."""


def step_aside(size: int | Callable[[], int], *, has_stored_nothing: bool = False) -> None:
    """Move a request that is about to handle many bytes to the background, if running it again is safe."""
    method = foreground_method.get()
    may_move = method in ("GET", "HEAD") or (method and has_stored_nothing)
    if may_move and (size() if callable(size) else size) > COSTLY_BYTES:
        raise CostlyRequest
