"""A dataset's files: which are derived, and which of the rest are worth showing."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from reports.analysis.overview import file_sets, patterns
from reports.analysis.overview.derived import derived_files
from reports.analysis.overview.experiment import Experiment
from reports.analysis.overview.metrics import standing
from results.formats.combine import Dataset
from results.formats.rows import Metric, metric_column

MOST_SETS = 4  # of results, and of samples, that are shown
MOST_ROWS = 1000  # of a set beside the main one that compares nothing
MOST_TRIED = 12  # sets, the largest first


def guessed_paths(dataset: Dataset) -> list[str]:
    """Return the overview's patterns as one list for all files, the most particular first."""
    folder = Folder(dataset)
    found = sorted(dict.fromkeys(text for each in folder.shown for text in each.paths), key=len, reverse=True)
    return [*patterns.leaving_out(folder.covering(folder.derived)), *found] if found else []


class Folder:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        sets = file_sets.by_format(dataset)
        self.derived = derived_files(dataset, sets)
        gone = set(self.derived)
        kept = (replace(each, files=tuple(i for i in each.files if i not in gone)) for each in sets)
        self._sets = file_sets.for_tables((each for each in kept if each.files), dataset.files)

    @cached_property
    def shown(self) -> list[Experiment]:
        """Return the main experiment, other results, and then samples."""
        results = [each for each in self._sets if not each.are_samples][:MOST_TRIED]
        samples = [each for each in self._sets if each.are_samples][:MOST_SETS]
        found = sorted((Experiment(self.dataset, each) for each in results or samples[:1]), key=_interest)
        if not found:
            return []
        main, *others = found
        others = [
            each for each in others if _is_telling(each, main) or (len(others) < 3 and _is_short(each, main))
        ][: MOST_SETS - 1]
        sets = [*(each.files for each in others), *(each for each in samples if each != main.files)]
        others = [Experiment(self.dataset, each, main) for each in sets]
        for each in others:
            each.metrics = [
                metric for metric in each.metrics if not _restates(each, metric, main)
            ] or each.metrics
        return [main, *others]

    @property
    def unshown(self) -> list[int]:
        shown = {index for each in self.shown for index in each.files.files}
        return sorted({index for each in self._sets for index in each.files} - shown)

    def covering(self, indexes: list[int]) -> list[str]:
        names = dict.fromkeys(self.dataset.files[index] for index in indexes)
        return patterns.covering(list(names), [name for name in self.dataset.files if name not in names])


def _compares(experiment: Experiment) -> bool:
    design = experiment.design()
    return design.comparison.along is not None and design.spread(design.comparison.along) > 1e-9


def _is_telling(experiment: Experiment, main: Experiment) -> bool:
    has_headline = main.metrics[0].sign and main.metrics[0] in experiment.metrics
    is_as_directed = experiment.metrics[0].sign or not main.metrics[0].sign
    return bool(has_headline or (is_as_directed and _compares(experiment)))


def _is_short(experiment: Experiment, main: Experiment) -> bool:
    design = experiment.design()
    is_a_peer = design.metric.sign or len(main.names) < MOST_SETS
    return bool(is_a_peer) and design.count(*design.varying) <= MOST_ROWS


def _interest(experiment: Experiment) -> tuple[Any, ...]:
    """Sort first what compares rivals, in many files, on a metric that has a direction."""
    headline, files = experiment.metrics[0], experiment.files
    compares, is_directed = _compares(experiment), bool(headline.sign)
    is_like_results = compares and is_directed, files.is_of_a_tool and is_directed, compares, is_directed
    size = len(files.files).bit_length() // 2
    return (
        *(not each for each in is_like_results),
        -size,
        standing(headline),
        len(experiment.metrics),
        -experiment.dataset.frame.height,
    )


def _restates(experiment: Experiment, metric: Metric, main: Experiment) -> bool:
    """Return whether a metric of other files has the numbers of the headline, or of its namesake."""
    source = metric if metric in main.metrics else main.metrics[0]
    known = main.dataset.frame[metric_column(source.name)].drop_nulls().unique()
    values = experiment.dataset.frame[metric_column(metric.name)]
    is_telling = len(known) > 5 or metric in main.metrics
    return (
        is_telling
        and not experiment.files.are_samples
        and 2 * known.is_in(values.implode()).sum() > len(known)
    )
