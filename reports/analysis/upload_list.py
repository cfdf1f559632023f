"""`report.uploads.json`: what a report's zip holds beside its text, and how each file was read."""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import polars as pl
from pydantic import AfterValidator, BaseModel, ValidationError

from results.formats import reader
from results.formats.column_hints import Column, ColumnHints, Role
from results.formats.combine import Dataset, Part, combine
from results.formats.options import parse_options
from results.formats.problems import InputError, Problem
from results.formats.rows import Facts, Rows, name_key, with_own_facts
from results.formats.shape import Shape

SUFFIX = ".uploads.json"
REPORT, UPLOAD_LIST = "report.md", f"report{SUFFIX}"  # their names in a zip


def _inside(path: str) -> str:
    if path.startswith("/") or ".." in path.split("/") or {"\\", ":", "\0"} & set(path):
        raise ValueError("a path must stay inside the report's folder")
    return path


InnerPath = Annotated[str, AfterValidator(_inside)]


class ListedUpload(BaseModel):
    name: str  # empty for a file that was sent without one
    path: InnerPath
    sha256: str
    options: list[tuple[str, str]]
    labels: dict[str, str]
    shape: Shape
    facts: dict[str, str] = {}
    side_files: list[int] = []  # indexes in its dataset's
    memory: ColumnHints | None = None  # what the dataset knew from other uploads, where that mattered
    rows: InnerPath | None = None  # Parquet, where the file can no longer be read as it once was

    def read(self, data: bytes) -> Rows:
        options = parse_options(self.options)
        try:
            return reader.read(data, self.name, options, self.memory, lenient=True)
        except InputError:
            if options.decimal or hashlib.sha256(data).hexdigest() != self.sha256:
                raise
        # Release 0.1.0 took a doubtful `1.200` to have a decimal point.
        return reader.read(data, self.name, replace(options, decimal="."), self.memory, lenient=True)


class ListedDataset(BaseModel):
    shape: Shape
    uploads: list[ListedUpload]  # in the order of their rows
    excluded: list[dict[str, str]] = []
    arrival: list[int] = []  # a rank for each upload
    side_files: list[Facts] = []

    def facts_of(self, upload: ListedUpload) -> tuple[Facts, ...]:
        known = range(len(self.side_files))  # the list may be edited
        return with_own_facts((self.side_files[i] for i in upload.side_files if i in known), upload.facts)


class UploadList(BaseModel):
    version: Literal[1] = 1
    title: str
    params: dict[str, str]
    datasets: dict[str, ListedDataset]
    attachments: dict[str, InnerPath]

    @classmethod
    def beside(cls, report: Path) -> "UploadList | None":
        path = report.with_name(report.stem + SUFFIX)
        try:
            return cls.model_validate_json(path.read_bytes()) if path.is_file() else None
        except ValidationError as error:
            first = error.errors()[0]
            message = (
                f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}" if first["loc"] else first["msg"]
            )
            raise InputError(Problem(message, file=str(path))) from None

    def load(self, folder: Path) -> dict[str, Dataset]:
        datasets = {}
        for name, listed in self.datasets.items():
            parts = [_part(upload, folder) for upload in listed.uploads]
            # A file that was edited since may have columns that the dataset had not.
            pairs = zip(parts, listed.uploads, strict=True)
            edited = [part.shape for part, upload in pairs if part.shape != upload.shape]
            dataset = combine(parts, Shape.of_all([listed.shape, *edited]) if edited else listed.shape)
            arrival = listed.arrival if len(listed.arrival) == len(parts) else []  # the list may be edited
            excluded = [each.get("name", "") for each in listed.excluded]
            facts = list(map(listed.facts_of, listed.uploads))
            datasets[name] = replace(dataset, excluded=excluded, arrival=arrival, facts=facts)
        return datasets


def reproducing(
    upload: ListedUpload, data: bytes, frame: pl.DataFrame, known: ColumnHints
) -> ListedUpload | None:
    """Return the entry with the fewest hints under which `data` reads as `frame`, if there is any."""
    for hints in _possible_hints(upload.shape, known):
        candidate = upload.model_copy(update={"memory": hints})
        try:
            rows = candidate.read(data)
        except InputError:
            continue
        if Shape.of(rows) == upload.shape and rows.frame.equals(frame):
            return candidate
    return None


def _possible_hints(shape: Shape, known: ColumnHints) -> Iterator[ColumnHints | None]:
    yield None
    roles: dict[Role, list[str]] = {
        "note": shape.notes,
        "dimension": shape.dimensions,
        "repeat": shape.repeats,
        "metric": [metric.name for metric in shape.metrics],
    }
    columns = {name_key(name): Column(name, role) for role, names in roles.items() for name in names}
    metrics = {name_key(metric.name): metric for metric in shape.metrics}
    yield ColumnHints(columns, metrics)
    yield known
    yield replace(known, columns=known.columns | columns, metrics=metrics)


def _part(upload: ListedUpload, folder: Path) -> Part:
    name = upload.name or upload.sha256
    try:
        if upload.rows:
            return Part(name, upload.shape, pl.read_parquet(io.BytesIO((folder / upload.rows).read_bytes())))
        rows = upload.read((folder / upload.path).read_bytes())
    except InputError as error:
        raise error.in_file(upload.path) from None
    except pl.exceptions.PolarsError:
        raise InputError(Problem("this is not a Parquet file", file=upload.rows)) from None
    return Part(name, Shape.of(rows), rows.frame, rows.format)
