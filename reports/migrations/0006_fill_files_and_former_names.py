from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.utils import timezone

SHARING = ("visibility", "grant", "link", "invitation")  # how the access log's actions begin


def list_published_files(apps: Any, schema_editor: Any) -> None:
    """They were known by name and labels, and are now the uploads themselves."""
    uploads = apps.get_model("results", "Upload").objects.filter(replaced_at=None)
    files = apps.get_model("reports", "PublishedFile").objects
    current = uploads.filter(dataset=OuterRef("dataset"), identity=OuterRef("identity"))
    files.update(upload=Subquery(current.values("pk")[:1]))
    files.filter(upload=None).delete()


def pin_what_was_shared(apps: Any, schema_editor: Any) -> None:
    """Each save used to pin its revision, whether or not the report was shared."""
    changed_at = {}
    for event in apps.get_model("accounts", "AccessEvent").objects.order_by("pk").iterator():
        if event.action.startswith(SHARING):
            changed_at[event.project_id, event.details.get("report")] = event.at
    private = apps.get_model("reports", "Report").objects.filter(visibility="private", grants=None)
    for report in private.exclude(pinned=None):
        links = report.links.filter(revoked_at=None)
        if links.exclude(expires_at__lte=timezone.now()).exists():
            continue
        names = [report.slug, *report.former_names.values_list("slug", flat=True)]
        times = [changed_at.get((report.project_id, name)) for name in names]
        if (
            closed := max(filter(None, [*times, *links.values_list("expires_at", flat=True)]), default=None)
        ) is None:
            report.pinned = None
        elif report.pinned.created_at > closed:
            saved = report.revisions.filter(created_at__lte=closed).exclude(author=None)
            report.pinned = saved.order_by("number").last() or report.pinned
        report.save(update_fields=["pinned"])


def split_former_names(apps: Any, schema_editor: Any) -> None:
    """A row was a report's whole address, and is now one name. A name in use again is not kept."""
    former, projects = apps.get_model("reports", "FormerName"), apps.get_model("accounts", "Project").objects
    renames = (
        apps.get_model("accounts", "AccessEvent").objects.filter(action="project.renamed").order_by("pk")
    )
    addresses = list(former.objects.select_related("report").order_by("pk"))
    of_projects = {each.project_slug: each.report.project_id for each in addresses}
    of_projects |= {event.details["from"]: event.project_id for event in renames}
    of_reports = {(each.report.project_id, each.slug): each.report for each in addresses}
    former.objects.all().delete()
    for slug, project in of_projects.items():
        if not projects.filter(slug=slug).exists():
            former.objects.create(project_id=project, slug=slug)
    for (project, slug), report in of_reports.items():
        present = type(report).objects.filter(project=project, slug=slug, deleted_at=None)
        if slug != report.slug and not present.exists():
            former.objects.create(project_id=project, report=report, slug=slug)


class Migration(migrations.Migration):
    dependencies = [("reports", "0005_files_and_former_names")]

    operations = [
        migrations.RunPython(list_published_files),
        migrations.RunPython(pin_what_was_shared),
        migrations.RunPython(split_former_names),
    ]
