"""`PROJECT/NAME` on the command line, and its path in the API."""

from __future__ import annotations

import re

from benchsite.client.errors import ClientError

_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}")


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ClientError(f"`{name}` is not a name: use up to 80 letters, digits, `-`, `_` and `.`")
    return name


def paths_of(target: str, kind: str) -> tuple[str, str]:
    """Return the paths of the project, and of its dataset or report."""
    project, _, name = target.partition("/")
    if not project or not name or "/" in name:
        raise ClientError(f"`{target}` is not PROJECT/{kind.upper()}, such as perf/nightly")
    root = f"/projects/{checked_name(project)}"
    return root, f"{root}/{kind}s/{checked_name(name)}"
