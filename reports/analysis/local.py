"""A report computed with no server, from the files that its front matter names under `data`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reports.analysis.compute import Computed, check_names, compute
from reports.analysis.language.document import Document, decode, parse
from reports.analysis.upload_list import UploadList
from results.formats.column_hints import ColumnHints
from results.formats.combine import Dataset, combine_files
from results.formats.folders.bundle import ReadFile, read_bundle
from results.formats.globs import GlobError, indexes_in_list, matching_files
from results.formats.options import ReadOptions, option_pairs, parse_options
from results.formats.problems import InputError, Problem, condensed
from results.formats.rows import FAILED

STDIN = "stdin"


@dataclass(frozen=True)
class LocalReport:
    source: str
    document: Document
    computed: Computed
    warnings: list[Problem]  # of reading the data
    path: Path
    exported: UploadList | None  # where it came out of a zip; this then stands in for `data`


def read_report(path: Path, params: Mapping[str, str] | None = None) -> LocalReport:
    """Read and compute a report. Raise InputError, naming a file, for whatever the site would refuse."""
    try:
        source = decode(path.read_bytes())
        warnings: list[Problem] = []
        if exported := UploadList.beside(path):
            # Its data may have outgrown the text; the site then fails those blocks alone, and so does this.
            document = parse(source, {**exported.params, **(params or {})})
            datasets = exported.load(path.parent)
        else:
            document = parse(source, dict(params or {}))
            datasets, warnings = listed_datasets(document, path.parent)
            check_names(document, {name: dataset.shape for name, dataset in datasets.items()})
    except InputError as error:
        raise InputError(*(replace(each, file=each.file or str(path)) for each in error.problems)) from None
    except OSError as error:
        raise InputError(Problem(error.strerror or str(error), file=str(error.filename or path))) from None
    return LocalReport(source, document, compute(document, datasets), warnings, path, exported)


def listed_datasets(document: Document, folder: Path) -> tuple[dict[str, Dataset], list[Problem]]:
    if unlisted := [name for name in document.datasets if name not in document.front.data]:
        raise InputError(f"the front matter lists no files under `data.{unlisted[0]}`")
    datasets, warnings = {}, []
    skipped: dict[Path, str] = {}
    for name, files, options in data_files(document, folder, skipped):
        kept, lost, found = read_files(files, parse_options(options), ColumnHints())
        dataset = combine_files([(file.name, file.rows) for file in kept], in_order=False)
        datasets[name] = as_listed(replace(dataset, lost=lost), document.front.data[name].files)
        warnings += found
    warnings += condensed(Problem(f"skipped: {why}", file=str(path)) for path, why in sorted(skipped.items()))
    return datasets, warnings


def as_listed(dataset: Dataset, globs: Sequence[str]) -> Dataset:
    """Return the dataset with its files arriving in the order of the globs that brought them."""
    return replace(dataset, arrival=indexes_in_list(globs, dataset.files)[0])


def read_files(
    files: Iterable[tuple[str, bytes]], options: ReadOptions, hints: ColumnHints
) -> tuple[list[ReadFile], list[str], list[Problem]]:
    """Return the files that count, the runs lost, and warnings."""
    bundle = read_bundle(files, options, hints)
    kept, copies = bundle.without_copies()
    warnings = [replace(each, file=file.name or STDIN) for file in kept for each in file.rows.warnings]
    warnings += copies
    warnings += [replace(each, message=f"skipped: {each.message}") for each in bundle.skipped]
    lost = [
        f"`{file.name}` holds no results ({file.rows.frame[FAILED][0]}); "
        "make that run again, or remove the file"
        for file in kept
        if not file.rows.metrics
    ]
    return kept, lost, condensed(warnings)


def data_files(
    document: Document, folder: Path, skipped: dict[Path, str] | None = None
) -> Iterator[tuple[str, list[tuple[str, bytes]], list[tuple[str, str]]]]:
    """Yield each dataset's name, its files as (name, bytes), and its read options."""
    for dataset, data in document.front.data.items():
        paths: set[Path] = set()
        for pattern in data.files:
            try:
                paths.update(matching_files(folder, pattern, {} if skipped is None else skipped))
            except GlobError as error:
                raise InputError(f"`data.{dataset}`: {error}") from None
        files = [(path.relative_to(folder).as_posix(), path.read_bytes()) for path in sorted(paths)]
        yield dataset, files, option_pairs(data.read)
