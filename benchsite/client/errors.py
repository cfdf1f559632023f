"""Exit statuses, and the errors that lead to them."""

from __future__ import annotations

from typing import Any

DONE, GATE_FAILED, BAD_INPUT, UNREACHABLE = range(4)


class ClientError(Exception):
    """A failure. `problems` are as the API's `errors`: each a `message`, perhaps with `file` and `line`."""

    exit_status = BAD_INPUT

    def __init__(self, message: str, problems: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.problems = problems or [{"message": message}]


class UnreachableError(ClientError):
    exit_status = UNREACHABLE


class CutError(UnreachableError):
    """A request got no answer. If that `was_slow` to show, the site may still be at work on it."""

    def __init__(self, message: str, was_slow: bool) -> None:
        super().__init__(message)
        self.was_slow = was_slow


class RefusedError(ClientError):
    def __init__(self, status: int, message: str, problems: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message, problems)
        self.status = status

    def in_file(self, name: str) -> RefusedError:
        """Return this error, with the problems that name no file placed in this one."""
        return RefusedError(self.status, str(self), [{"file": name, **each} for each in self.problems])
