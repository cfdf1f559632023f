"""The local files that a report names. The server parses the text, but it does not choose what is sent."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from benchsite.client.errors import ClientError
from benchsite.client.files import say_skipped
from results.formats.globs import GlobError, matching_files


def data_files(report: Path, text: str, data: dict[str, Any]) -> dict[str, Path]:
    """Return the files of one entry of the manifest's `data`, by their paths from the report's folder."""

    def refusal(message: str) -> ClientError:
        return ClientError(message, [{"file": str(report), "line": data["line"], "message": message}])

    folder = report.parent
    found: set[Path] = set()
    skipped: dict[Path, str] = {}
    for pattern in data["files"]:
        try:
            matches = matching_files(folder, pattern, skipped)
        except GlobError as error:
            raise refusal(str(error)) from None
        if pattern not in text and not all(is_inside(path, folder) for path in matches):
            raise refusal(f"`{pattern}` leaves the report's folder, so the report must spell it out")
        found.update(matches)
    say_skipped(skipped)
    return {path.relative_to(folder).as_posix(): path for path in sorted(found)}


def is_inside(path: Path, folder: Path) -> bool:
    """Return whether the path is in the folder, also after symbolic links."""
    return folder.resolve() in path.resolve().parents
