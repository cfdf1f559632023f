"""The files that a report's front matter names under `data`."""

from collections.abc import Iterator
from pathlib import Path

from reports.analysis.document import Document
from results.formats.option_mapping import option_pairs
from results.formats.problems import InputError


def data_files(
    document: Document, folder: Path
) -> Iterator[tuple[str, list[tuple[str, bytes]], list[tuple[str, str]]]]:
    """Each dataset's name, its files as (name, bytes), and its read options."""
    for dataset, data in document.front.data.items():
        paths: set[Path] = set()
        for pattern in data.files:
            try:
                found = [path for path in folder.glob(pattern) if path.is_file()]
            except (NotImplementedError, ValueError, IndexError):
                message = f"`{pattern}` is not a pattern relative to the report, such as `runs/**/*.txt`"
                raise InputError(f"`data.{dataset}`: {message}") from None
            if not found:
                raise InputError(f"`data.{dataset}`: no file matches `{pattern}`")
            paths.update(found)
        files = [(path.relative_to(folder).as_posix(), path.read_bytes()) for path in sorted(paths)]
        yield dataset, files, option_pairs(data.read)
