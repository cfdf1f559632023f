"""Room on Python's stack for calls as deep as Django's."""

from collections.abc import Callable
from typing import Any


def with_a_long_stack(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function with room for the frames below it.

    CPython maps and unmaps memory whenever a call crosses the end of a 16 KB piece of its stack, which takes
    up to a fifth of a page's time. A huge frame gets a piece with as much room again.
    """
    return function(*arguments)


with_a_long_stack.__code__ = with_a_long_stack.__code__.replace(co_stacksize=2**16)
