from typing import Any

from django.db import migrations

SHARING = ("visibility.changed", "grant.added", "invitation.created")


def list_published_files(apps: Any, schema_editor: Any) -> None:
    """They were known by name and labels, and are now the uploads themselves."""
    uploads = apps.get_model("results", "Upload").objects.filter(replaced_at=None)
    for file in apps.get_model("reports", "PublishedFile").objects.select_related("report"):
        file.report.files.add(*uploads.filter(dataset=file.dataset_id, identity=file.identity))


def unpin_never_shared(apps: Any, schema_editor: Any) -> None:
    """Each save used to pin its revision, shared or not."""
    events = apps.get_model("accounts", "AccessEvent").objects.filter(action__in=SHARING)
    shared = {
        (project, details.get("report")) for project, details in events.values_list("project", "details")
    }
    private = apps.get_model("reports", "Report").objects.filter(
        visibility="private", links=None, grants=None
    )
    for report in private.exclude(pinned=None):
        names = [report.slug, *report.former_names.values_list("slug", flat=True)]
        if not any((report.project_id, name) in shared for name in names):
            report.pinned = None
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
        migrations.RunPython(unpin_never_shared),
        migrations.RunPython(split_former_names),
    ]
