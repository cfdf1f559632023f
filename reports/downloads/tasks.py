"""The job that makes an export."""

from tempfile import TemporaryFile
from typing import IO, Any

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404
from django.utils import timezone

from benchsite.accounts.models import Role, User
from benchsite.jobs.claims import Claim, job
from benchsite.locations import bundled
from benchsite.web.errors import RefusedError
from reports.access import ReportAccess
from reports.downloads import kept
from reports.downloads.exported_reports import block_of, exported_report_of
from reports.downloads.source_zip import write_source_zip
from reports.downloads.threads import discussion_state
from reports.models import Export, Link, Revision, Status
from reports.pages.page import Page
from reports.render.exports.cells import table_csv
from reports.render.exports.formats import exported
from reports.render.table.cells_json import table_json_text
from reports.revisions import cache
from reports.revisions.scheduling import has_crashed
from results.downloads import write_rows
from results.formats.problems import TooLargeError
from results.models import Dataset

CRASHED = "Making this file failed on the server, whose log says why."


def _give_up(pk: int) -> None:
    Export.objects.filter(pk=pk).update(status=500, error=CRASHED, changed_at=timezone.now())


@job(kept.MAKE_EXPORT, _give_up)
def make_export(claim: Claim) -> None:
    row = Export.objects.filter(pk=claim.subject)
    export = row.select_related("project").first()
    outcome = _made(export, claim) if export else None
    with claim.finishing():
        if outcome:
            row.update(**outcome, changed_at=timezone.now())
        else:
            row.delete()
    kept.make_room()


def _made(export: Export, claim: Claim) -> dict[str, Any] | None:
    """Make and store the file. Return the export's new fields, or None if it is not wanted."""
    try:
        with kept.writing(export, claim):  # so that nothing is read while it is being erased
            export.pieces.all().delete()  # of an earlier attempt
        with TemporaryFile() as file:
            _write(export.details, file)
            kept.store(export, claim, file)
    except kept.UnwantedError:
        return None
    except Http404:
        return {"status": 404}
    except (RefusedError, TooLargeError) as error:
        return {"status": 422, "error": str(error)}
    finally:
        cache.clear()
    return {"status": 200, "size": export.size, "packed_size": export.packed_size}


def _write(given: dict[str, Any], file: IO[bytes]) -> None:
    suffix = given["suffix"]
    if "dataset" in given:
        write_rows(Dataset.everything.get(pk=given["dataset"]), suffix, file)
        return
    page = _page(given)
    if suffix == "zip":
        write_source_zip(page.access, page.revision, file)
    elif given["block"]:
        _write_block(page, given["block"], suffix, file)
    elif has_crashed(page.revision):
        raise RefusedError("This revision could not be computed.")
    else:
        report = exported_report_of(page, with_threads=bool(given["discussion"]), flat=suffix == "json")
        if given["discussion"] and given["discussion"] != discussion_state(page.access):
            raise kept.UnwantedError
        file.write(exported(report, suffix, bundled("static")))


def _page(given: dict[str, Any]) -> Page:
    """Return the page of the reader who first asked, unless its revision is no longer theirs."""
    revision = Revision.objects.select_related("report").get(pk=given["revision"])
    access = ReportAccess(
        revision.report,
        User.objects.filter(pk=given["user"]).first() or AnonymousUser(),
        given["role"] and Role(given["role"]),
        Link.objects.filter(pk=given["link"]).first(),
        secret="unknown",  # no export holds an address
        is_preview=given["is_preview"],
    )
    is_theirs = access.is_member or access.is_preview or access.revision == revision
    if not is_theirs or revision.status == Status.COMPUTING:
        raise kept.UnwantedError
    return Page(access, revision, QueryDict(given["views"]))


def _write_block(page: Page, name: str, suffix: str, file: IO[bytes]) -> None:
    stored = get_object_or_404(page.access.blocks(page.revision), name=name)
    block = block_of(page, stored, flat=suffix in ("csv", "json"))
    if (table := block.table) is None:
        raise RefusedError(block.failure)
    if suffix == "csv":
        file.write(table_csv(table, block.view).encode())
    elif suffix == "json":
        file.writelines(each.encode() for each in table_json_text(table))
        file.write(b"\n")
    elif not table.chart:
        raise Http404
    elif block.is_emptied:
        raise RefusedError(block.failure)
    else:
        from reports.render.exports.pictures import picture

        file.write(picture(exported_report_of(page), name, suffix, table.title))
