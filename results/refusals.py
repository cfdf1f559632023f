from collections.abc import Iterator
from contextlib import contextmanager

from benchsite.web.errors import MOST_IN_DETAIL, RefusedError
from results.formats.problems import InputError, TooLargeError


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """Give the pure packages' errors their HTTP status."""
    try:
        yield
    except InputError as error:
        detail = "; ".join(map(str, error.problems[:MOST_IN_DETAIL]))
        status = 413 if isinstance(error, TooLargeError) else 422
        raise RefusedError(detail, status, [problem.to_json() for problem in error.problems]) from None
