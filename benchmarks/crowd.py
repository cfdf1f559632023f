"""Works on a site's own database: `fill REPORTS COMMENTS`, or `queries USER PATH...`."""

import copy
import json
import sys
from typing import Any

from benchsite.cli.site import set_up

PROJECT, MODEL, DISCUSSED = "crowded", "model", "discussed"
REPORTS_PER_PROJECT = 50
BATCH = 500


def fill_reports(total: int) -> None:
    """With copies of the model: half beside it, and half in other projects of the same member."""
    from django.db.models import OuterRef, Subquery

    from benchsite.accounts.models import Membership, Project
    from reports.models import Report, Revision, StoredBlock
    from reports.search.models import SearchEntry

    model = Report.objects.get(project__slug=PROJECT, slug=MODEL)
    numbers = range(Report.objects.count(), total)
    owner = Membership.objects.get(project=model.project)
    projects = Project.objects.bulk_create(
        _copy(model.project, slug=f"other-{number}") for number in numbers[:: 2 * REPORTS_PER_PROJECT]
    )
    Membership.objects.bulk_create(_copy(owner, project=project) for project in projects)

    def home(number: int) -> Project:
        return projects[number // 2 % len(projects)] if number % 2 else model.project

    reports = Report.objects.bulk_create(
        [_copy(model, slug=f"report-{n}", project=home(n), latest=None, pinned=None) for n in numbers], BATCH
    )
    revisions = Revision.objects.bulk_create(
        [_copy(model.newest, report=report, title=f"Nightly {report.slug}") for report in reports], BATCH
    )
    entry, blocks = model.newest.search_entry, list(model.newest.blocks.all())
    SearchEntry.objects.bulk_create(
        [_copy(entry, revision=each, words=f"{each.title.casefold()}\n{entry.words}") for each in revisions],
        BATCH,
    )
    StoredBlock.objects.bulk_create(
        [_copy(block, revision=each) for each in revisions for block in blocks], BATCH
    )
    own = Subquery(Revision.objects.filter(report=OuterRef("pk")).values("pk"))
    Report.objects.filter(latest=None).update(latest=own, pinned=own)


def fill_comments(total: int) -> None:
    """With copies of the report's threads, each on another test's cell if it is on one."""
    from benchmarks.data import name_of_test
    from reports.comments.models import Comment, Thread

    models = [
        (each, list(each.comments.order_by("pk"))) for each in Thread.objects.filter(report__slug=DISCUSSED)
    ]
    for number in range(1, total // Comment.objects.count()):
        for model, comments in models:
            anchor = json.loads(json.dumps(model.anchor).replace(name_of_test(0), name_of_test(number)))
            [thread] = Thread.objects.bulk_create([_copy(model, anchor=anchor)])
            copies: dict[int | None, Comment] = {}
            for comment in comments:
                parent, body = copies.get(comment.parent_id), f"{comment.body} ({number})"
                [copies[comment.pk]] = Comment.objects.bulk_create(
                    [_copy(comment, thread=thread, parent=parent, body=body)]
                )


def queries(username: str, *paths: str) -> list[int]:
    """For each path in turn, as the member."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from benchsite.accounts.models import User

    client, counts = Client(HTTP_HOST="127.0.0.1"), []
    client.force_login(User.objects.get(username=username))
    for path in paths:
        with CaptureQueriesContext(connection) as made:
            if (status := client.get(path).status_code) != 200:
                sys.exit(f"{path} gave {status}")
        counts.append(len(made))
    return counts


def _copy(row: Any, **changes: Any) -> Any:
    new = copy.copy(row)
    new.pk = None
    for name, value in changes.items():
        setattr(new, name, value)
    return new


def main(command: str, *arguments: str) -> None:
    set_up()
    from django.db import connection, transaction

    if command == "queries":
        print(json.dumps(queries(*arguments)))
        return
    reports, comments = map(int, arguments)
    with transaction.atomic():
        fill_reports(reports)
        fill_comments(comments)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have, on a site that grew slowly


if __name__ == "__main__":
    main(*sys.argv[1:])
