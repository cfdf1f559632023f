"""The job that answers the explorer's question."""

import threading
from dataclasses import asdict

from reports.analysis.stages.select import Source
from reports.explorer.answer import answer
from reports.explorer.readings import File, Reading, readings
from reports.models import Revision
from reports.pages.page import unsaved_figure
from reports.revisions import previews
from reports.revisions.tables import SnapshotFiles
from results import snapshots, storage
from results.formats.limits import MIB
from results.models import Upload
from results.snapshots import Snapshot
from results.uploads import digest

EXPLORE = "reports.explore"
SECONDS_KEPT = 120  # the next question is mostly about the same rows, and loading them takes longest
MOST_BYTES_KEPT = 256 * MIB
_kept: dict[str, Source] = {}


@previews.preview_job(EXPLORE)
def explore(work: previews.Work) -> None:
    given = work.details
    if not work.is_wanted(given["fingerprint"]):
        return
    files = SnapshotFiles(given["snapshot"])

    def load(reading: Reading) -> Source:
        if source := _kept.get(key := digest(given["data"], reading.uploads)):
            return source
        _kept.clear()
        rows = files.load_uploads(reading.uploads)
        source = Source(rows)
        if rows.frame.estimated_size() <= MOST_BYTES_KEPT:
            _kept[key] = source
            timer = threading.Timer(SECONDS_KEPT, _kept.pop, [key, None])
            timer.daemon = True
            timer.start()
        return source

    if known := work.find(given["data"]):
        found = [Reading(**each) for each in known["readings"]]
    else:
        found = _readings(given["dataset"], given["snapshot"], files)
        work.store(given["data"], None, readings=[asdict(each) for each in found])
    table, notes = answer(given["dataset"], given["query"], found, load)
    work.store(given["fingerprint"], table, figure=table and unsaved_figure(table), **notes)


def _readings(dataset: str, snapshot: Snapshot, files: SnapshotFiles) -> list[Reading]:
    overviews = Revision.objects.filter(report__overview_of=snapshot["dataset"], generated=True)
    newest = overviews.exclude(source="").order_by("-number").values_list("source", "inputs").first()
    is_current = newest and dataset in newest[1] and snapshots.are_alike(newest[1][dataset], snapshot)
    source = newest[0] if newest and is_current else files.overview(dataset)[0].source
    listed, values = storage.without_rows(snapshot)
    formats = dict(Upload.objects.filter(dataset=snapshot["dataset"]).values_list("pk", "format"))
    described = [
        File(pk, name, formats[pk], False in each["is_sample"], True in each["is_sample"])
        for pk, name, each in zip(listed.ids, listed.files, values, strict=True)
    ]
    return readings(source, described)
