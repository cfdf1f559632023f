"""A revision's text, data and attachments, in a zip that `benchsite render` rebuilds."""

from typing import IO, Any

from reports.access import ReportAccess
from reports.analysis.upload_list import (
    REPORT,
    UPLOAD_LIST,
    ListedDataset,
    ListedUpload,
    UploadList,
    reproducing,
)
from reports.attachments import attachments
from reports.models import Revision
from reports.render.exports.archive import Archive
from results import snapshots, storage
from results.formats.column_hints import ColumnHints
from results.formats.shape import Shape
from results.models import Blob, Upload
from results.side_files import named_by


def write_source_zip(access: ReportAccess, revision: Revision, file: IO[bytes]) -> None:
    with Archive(file, REPORT, UPLOAD_LIST) as archive:
        archive.put(REPORT, revision.source.encode())
        attached = {
            name: archive.add(name, attachments.content_of(found))
            for name in sorted(revision.attachments)
            if (found := access.linked_attachment(revision, name))
        }
        datasets = {slug: _dataset(archive, snapshot) for slug, snapshot in sorted(revision.inputs.items())}
        listed = UploadList(
            title=revision.title, params=revision.params, datasets=datasets, attachments=attached
        )
        archive.put(UPLOAD_LIST, listed.model_dump_json(indent=1, exclude_none=True).encode())


def _dataset(archive: Archive, snapshot: dict[str, Any]) -> ListedDataset:
    found = Upload.objects.select_related("dataset").in_bulk(snapshots.upload_ids(snapshot))
    uploads = storage.in_order(
        found.values()
    )  # "first appearance", and so the default baseline, depends on it
    side_files = named_by(uploads)
    indexes = {digest: index for index, digest in enumerate(side_files)}
    return ListedDataset(
        shape=Shape.from_json(snapshot["shape"]),
        uploads=[_upload(archive, upload, indexes) for upload in uploads],
        side_files=list(side_files.values()),
        arrival=storage.arrival_ranks(uploads),
        excluded=snapshot["excluded"],
    )


def _upload(archive: Archive, upload: Upload, side_files: dict[str, int]) -> ListedUpload:
    # Not through the upload, which would keep every file in memory.
    blobs = Blob.objects.in_bulk([upload.original_id, upload.rows_id])
    data, rows = storage.unpacked(blobs[upload.original_id]), bytes(blobs[upload.rows_id].data)
    listed = ListedUpload(
        name=upload.given_name,
        path=archive.add(upload.name, data),
        sha256=upload.sha256,
        options=upload.options,
        labels=upload.labels,
        facts=upload.facts,
        side_files=[side_files[each] for each in upload.side_files if each in side_files],
        shape=Shape.from_json(upload.shape),
    )
    same = reproducing(listed, data, storage.frame_of(rows), ColumnHints.from_json(upload.dataset.memory))
    return same or listed.model_copy(update={"rows": archive.add(f"{listed.path}.parquet", rows)})
