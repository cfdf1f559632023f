"""The errors that end a command with a message and no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from benchsite.client.console import plain
from results.formats.problems import InputError


class CommandError(Exception):
    """A refusal whose message is all that the user needs."""


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Turn bad input, and a file that cannot be used, into a CommandError."""
    try:
        yield
    except InputError as error:
        raise CommandError("\n".join(plain(str(problem)) for problem in error.problems)) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(plain(f"{error.filename}: {error.strerror}")) from None
