"""Run as a program: stores rows as release 0.1.0 did, migrates, and prints what became of them."""

import gc
import json

import django
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

RELEASED = [
    ("accounts", "0003_link_makers"),
    ("results", "0003_uncompressed_blobs"),
    ("reports", "0004_uncompressed_cells"),
]


def store(apps):
    def make(model, **fields):
        return apps.get_model(model).objects.create(**fields)

    def save(report):
        text = {"source": "", "generated": False, "params": {}, "tags": [], "inputs": {}}
        number = report.revisions.count() + 1
        report.latest = report.pinned = make(
            "reports.Revision", report=report, number=number, author=user, **text
        )
        report.save()

    user, project = make("accounts.User", username="ann"), make("accounts.Project", slug="db")
    make("accounts.Project", slug="taken")
    reports = {
        slug: make("reports.Report", project=project, slug=slug) for slug in ("never", "closed", "public")
    }
    reports["public"].visibility = "public"
    for report in reports.values():
        save(report)
    make("accounts.AccessEvent", project=project, action="visibility.changed", details={"report": "draft"})
    make(
        "accounts.AccessEvent",
        project=project,
        action="project.renamed",
        details={"from": "first", "to": "db"},
    )
    for report in reports.values():
        save(report)
    for project_name, slug in (("perf", "draft"), ("db", "draft"), ("taken", "closed"), ("db", "never")):
        make("reports.FormerName", project=project_name, slug=slug, report=reports["closed"])

    dataset, blob = make("results.Dataset", project=project, slug="runs"), make("results.Blob", data=b"")
    same = {"labels": {}, "options": [], "shape": {}, "warnings": [], "size": 0, "row_count": 0}
    same |= {"dataset": dataset, "author": user, "original": blob, "rows": blob, "format_version": 1}
    for name, identity, replaced in (
        ("replaced", "a", timezone.now()),
        ("own", "a", None),
        ("by hand", "b", None),
    ):
        fields = {"name": name, "identity": identity, "content": name, "replaced_at": replaced}
        make("results.Upload", first_seen_at=timezone.now(), **same, **fields)
    for identity in ("a", "of a copy"):
        make("reports.PublishedFile", report=reports["public"], dataset=dataset, identity=identity)


def main():
    gc.disable()  # it takes a fifth of the time
    django.setup()
    store(MigrationExecutor(connection).migrate(RELEASED).apps)
    call_command("migrate", verbosity=0)
    from reports.models import FormerName, Report

    found = {
        "pinned": {each.slug: each.pinned and each.pinned.number for each in Report.objects.all()},
        "files": list(Report.objects.exclude(files=None).values_list("slug", "files__name")),
        "former names": {each.slug: each.target.slug for each in FormerName.objects.all()},
    }
    print(json.dumps(found))


if __name__ == "__main__":
    main()
