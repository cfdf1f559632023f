"""A text's tables over its snapshots: what each is made from, and making it from no more than that."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from django.db.models import Sum

from reports.analysis import pipeline
from reports.analysis.compute import BlockRows
from reports.analysis.errors import BlockError
from reports.analysis.language.document import Document
from reports.analysis.language.spec import Block, TableBlock
from reports.analysis.overview import Overview
from reports.analysis.overview.recent_runs import RecentRuns
from reports.analysis.selection import Catalog, Selection, may_select
from reports.analysis.stages.select import Source
from reports.analysis.table import Table
from reports.revisions.build import build_digest
from results import snapshots, storage
from results.formats.combine import Dataset
from results.formats.shape import Shape
from results.snapshots import Snapshot
from results.uploads import digest


class SnapshotFiles:
    """A snapshot's uploads, of which a block may select some."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._last: tuple[Selection, Source] | None = None

    def select(self, spec: Block) -> Selection | None:
        return self._catalog.select(spec) if may_select(spec) else None

    def source(self, selection: Selection) -> Source:
        if self._last is None or self._last[0].files != selection.files:
            self._last = selection, Source(self._load(selection.files))
        return self._last[1]

    def load_uploads(self, ids: Iterable[int]) -> Dataset:
        wanted = set(ids)
        return self._load(index for index, pk in enumerate(self._catalog.dataset.ids) if pk in wanted)

    def overview(self, name: str, links: tuple[str, str] | None = None) -> tuple[Overview, bool]:
        """Write the overview. Also return whether it has read every file."""
        main_branch = self._snapshot.get("main_branch", "")
        recent = self.recent_runs(main_branch)
        rows = recent or storage.load(self._snapshot)
        return Overview(name, rows, links=links, main_branch=main_branch), recent is None

    def recent_runs(self, main_branch: str) -> Dataset | None:
        """Load the newest runs of a long history, if they are all that its overview needs."""
        if not Shape.from_json(self._snapshot["shape"]).is_history:
            return None
        specs = self._catalog.recent_runs(main_branch)
        selected = [(spec, selection) for spec in specs if (selection := self.select(spec))]
        if not specs or len(selected) < len(specs):
            return None
        rows = self._load({index for _, each in selected for index in each.files})
        source = Source(rows)
        with suppress(BlockError):
            if all(each.is_enough(spec, source) for spec, each in selected) and RecentRuns.of(
                rows, main_branch
            ):
                return rows
        return None

    def fingerprint(self, selection: Selection | None) -> str:
        if selection:
            return digest(self._snapshot["shape"], self._ids(selection.files), selection.patterns, "selected")
        return self._fingerprint_of_all

    def row_count(self, selection: Selection | None) -> int:
        uploads = self._ids(selection.files) if selection else snapshots.uploads_in(self._snapshot)
        return sum(some.aggregate(rows=Sum("row_count"))["rows"] or 0 for some in storage.as_queries(uploads))

    def _load(self, files: Iterable[int]) -> Dataset:
        whole = self._catalog.dataset
        rows = storage.load_uploads(self._ids(files), whole.shape)
        return replace(rows, excluded=sorted({*whole.excluded, *whole.files}.difference(rows.files)))

    def _ids(self, files: Iterable[int]) -> list[int]:
        return [self._catalog.dataset.ids[index] for index in files]

    @cached_property
    def _fingerprint_of_all(self) -> str:
        taken = self._snapshot
        return digest(
            taken["shape"], snapshots.upload_ids(taken), [each["name"] for each in taken["excluded"]]
        )

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog(*storage.without_rows(self._snapshot))


class Tables:
    def __init__(
        self,
        document: Document,
        inputs: dict[str, Snapshot],
        others: Mapping[str, Dataset] | None = None,
        loaded: Mapping[str, Dataset] | None = None,
    ) -> None:
        """`others` are datasets beside the inputs, to suggest for a mistyped name. `loaded` are inputs."""
        self.document = document
        self._files = {slug: SnapshotFiles(snapshot) for slug, snapshot in inputs.items()}
        unloaded = {slug: snapshot for slug, snapshot in inputs.items() if slug not in (loaded or {})}
        datasets = storage.LoadedOnUse(unloaded, {**(others or {}), **(loaded or {})})
        self._all_rows = BlockRows(document, datasets)
        self._selected_rows = BlockRows(document, datasets, self._selected_source, beside=self._all_rows)

    def fingerprints(self, name: str) -> list[str]:
        """Return what a stored table of this block may be found under. One with `drill` is never reused."""
        spec = self.document.blocks[name].spec
        if isinstance(spec, TableBlock) and spec.drill:
            return []
        return [self._fingerprint(name, selecting) for selecting in {self._selects(name), False}]

    def fingerprint(self, name: str) -> str:
        """Return a block's fingerprint over all of its dataset's files, which takes no search among them."""
        return self._fingerprint(name, False)

    def make(self, name: str, *, with_repeats: bool = False) -> tuple[Table, str]:
        """Compute a block's table, and return it with its fingerprint. May raise BlockError."""
        tabulate = partial(pipeline.tabulate, self.document.blocks[name].spec, with_repeats=with_repeats)
        if self._selects(name):
            with suppress(BlockError):  # its words may depend on any file
                return tabulate(self._selected_rows.of(name)), self._fingerprint(name, True)
        return tabulate(self._all_rows.in_turn(name)), self._fingerprint(name, False)

    def row_count(self, names: Iterable[str]) -> int:
        """Return how many rows these blocks read, in all."""
        counts: dict[str, int] = {}
        total = 0
        for name in names:
            if files := self._files.get(self.document.blocks[name].spec.dataset):
                if (key := files.fingerprint(selection := self._selection(name))) not in counts:
                    counts[key] = files.row_count(selection)
                total += counts[key]
        return total

    def _selection(self, name: str) -> Selection | None:
        spec = self.document.blocks[name].spec
        is_listed = spec.dataset in self.document.front.data  # each of its globs is sought among all files
        return (
            self._files[spec.dataset].select(spec) if spec.dataset in self._files and not is_listed else None
        )

    def _selects(self, name: str) -> bool:
        return any(map(self._selection, self._with_joined(name)))

    def _selected_source(self, name: str) -> Source | None:
        if (selection := self._selection(name)) is None:
            return None
        spec = self.document.blocks[name].spec
        source = self._files[spec.dataset].source(selection)
        if not selection.is_enough(spec, source):
            raise BlockError("it needs more files than it selected")
        return source

    def _fingerprint(self, name: str, selecting: bool) -> str:
        parts = []
        for each in self._with_joined(name):
            block = self.document.blocks[each]
            files, listed = (
                self._files.get(block.spec.dataset),
                self.document.front.data.get(block.spec.dataset),
            )
            data = files and files.fingerprint(self._selection(each) if selecting else None)
            # The order of the listed files picks baselines.
            parts.append((each, block.kind, sorted(block.yaml.data.items()), data, listed and listed.files))
        return digest(build_digest(), self.document.params, parts)

    def _with_joined(self, name: str) -> list[str]:
        names, blocks = [name], self.document.blocks
        for each in names:
            names += [
                other
                for other in dict.fromkeys(blocks[each].spec.join)
                if other in blocks and other not in names
            ]
        return names
