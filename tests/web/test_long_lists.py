"""Lists and searches over more reports than a page holds."""

import random
import re
from html import unescape
from itertools import product

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchsite.accounts.models import Membership, Project
from reports.access import readable_reports
from reports.models import Grant, Report, Revision
from reports.search import trigrams, views
from reports.search.models import SearchEntry
from reports.search.search import Search
from results.models import Dataset
from tests.web.cast import PROJECT, REPORT, ok

pytestmark = pytest.mark.each_database

WORDS = ["everywhere"] * 6 + ["读取表", "100%", "a_b", 'say"so', "io"]


def store(count, projects, seed=0):
    """Each report has two revisions with words of their own, and is pinned to either."""
    dice = random.Random(seed)
    reports = Report.objects.bulk_create(
        Report(
            project=dice.choice(projects),
            slug=f"named-{seed}-{number}",
            visibility=dice.choice(["private", "internal", "public"]),
        )
        for number in range(count)
    )
    fields = {"source": "", "generated": False, "params": {}, "inputs": {}, "title": "T", "status": "ready"}
    sides = [
        Revision.objects.bulk_create(
            Revision(report=report, number=number, tags=[dice.choice(["io", "cpu"])], **fields)
            for report in dice.sample(reports, count)
        )
        for number in (1, 2)
    ]
    SearchEntry.objects.bulk_create(
        SearchEntry(
            revision=each,
            words=" ".join(dice.sample(WORDS, 3)),
            tags=f"\n{each.tags[0]}\n",
            name=each.report.slug,
        )
        for side in sides
        for each in side
    )
    for first in sides[0]:
        first.report.pinned = first
    for second in sides[1]:
        second.report.latest, second.report.pinned = second, dice.choice([second, second.report.pinned])
    Report.objects.bulk_update(reports, ["latest", "pinned"])
    if connection.vendor == "postgresql":  # autovacuum has seen them empty, and its plans would take seconds
        models = (Project, Report, Revision, SearchEntry)
        connection.cursor().execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")
    return reports


def read_through(visitor, project):
    """Every readable report, newest first, with the texts that a search may match."""
    own = set(Membership.objects.filter(user=visitor.pk or 0).values_list("project", flat=True))
    found = []
    for report in readable_reports(visitor).select_related("latest__search_entry", "pinned__search_entry"):
        seen = report.latest if report.project_id in own else report.pinned
        if project in ("", report.project.slug):
            found.append((seen.pk, report.pk, f"{seen.search_entry.words} {report.slug}", seen.tags))
    return sorted(found, reverse=True)


def test_the_indexes_find_just_what_reading_every_report_finds(owner, outsider):
    projects = [Project.objects.create(slug=slug) for slug in ("own", "other")]
    projects.append(Project.objects.create(slug="gone", deleted_at=timezone.now()))
    for project in projects[::2]:
        Membership.objects.create(project=project, user=owner.user, role="owner")
    reports = store(90, projects)
    Report.objects.filter(pk__in=[each.pk for each in reports[::7]]).update(deleted_at=timezone.now())
    Grant.objects.bulk_create(
        Grant(report=each, user=who.user) for each in reports[::4] for who in (owner, outsider)
    )
    outsider.user.is_external = True
    confined = type(owner.user).objects.get(pk=owner.user.pk)
    confined.confined_to = projects[1].pk
    searches = [
        ("", ""),
        ("where", ""),
        ("读取表 100%", ""),
        ("a_b", "io"),
        ("a%b", ""),
        ("io", ""),
        ("", "cpu"),
        ("named-0-1 where", ""),
    ]
    sizes = set()
    for visitor, project in product(
        (owner.user, outsider.user, confined, AnonymousUser()), ("", "own", "other")
    ):
        readable = read_through(visitor, project)
        for (q, tag), most in product(searches, (3, 100)):
            wanted = [
                pk
                for _, pk, text, tags in readable
                if all(word in text for word in q.split()) and tag in ("", *tags)
            ]
            assert Search(visitor, q, tag, project).newest(most) == wanted[:most], (visitor, project, q, tag)
            sizes.add(len(wanted))
    assert min(sizes) == 0 < 30 < max(sizes)


def test_the_trigram_index_follows_edits_and_renames_and_drops_unseen_revisions(owner, study):
    assert trigrams.narrowing(["quokka"])
    for word in ("wombat", "numbat", "quokka"):
        owner.save(f"A {word}.")
    ok(owner.api("PATCH", REPORT, {"slug": "renamed"}))
    ok(owner.api("PUT", f"{REPORT}-newer", "Newer"), 201)
    found = {q: len(ok(owner.api("GET", f"/search?q={q}"))["results"]) for q in ("okk", "wombat", "renam")}
    assert found == {"okk": 1, "wombat": 0, "renam": 1}
    assert SearchEntry.objects.filter(revision__report__slug="renamed").count() == 1


def test_many_reports_take_the_queries_of_ten(owner, outsider, anonymous):
    project = Project.objects.create(slug="perf")
    Membership.objects.create(project=project, user=owner.user, role="owner")
    paths = ["/", PROJECT, "/?q=everywhere", "/api/v1/search?q=everywhere", f"/api/v1{PROJECT}/reports"]

    def queries():
        counts = {}
        for person, path in product((owner, outsider, anonymous), paths):
            with CaptureQueriesContext(connection) as captured:
                ok(person.browser.get(path))
            counts[person.user, path] = len(captured)
        return counts

    store(10, [project])
    few = queries()
    store(220, [project], seed=1)
    assert queries() == few


@pytest.mark.parametrize("path", ["/search?q=e&limit=4", f"{PROJECT}/reports?limit=4"])
def test_next_leads_through_every_report_once(owner, path):
    project = Project.objects.create(slug="perf")
    Membership.objects.create(project=project, user=owner.user, role="owner")
    stored, slugs = store(10, [project]), []
    while path:
        page = ok(owner.api("GET", path))
        slugs += [each["slug"] for each in page["results"]]
        path = page["next"] and page["next"].partition("/api/v1")[2]
    assert sorted(slugs) == sorted(report.slug for report in stored)


def test_each_list_of_a_project_turns_its_own_pages_and_a_count_says_when_it_is_partial(
    owner, study, monkeypatch
):
    monkeypatch.setattr(views, "NAMES_PER_PAGE", 1)
    monkeypatch.setattr(views, "REPORTS_PER_PAGE", 1)
    Dataset.objects.create(project=Project.objects.get(), slug="second")
    first = ok(owner.browser.get(f"{PROJECT}?q=e"))
    assert "More than 1 report with" in first
    assert "datasets/second" not in first
    assert [*map(unescape, re.findall(r'href="(\?[^"]*)">(?:Older|Next)', first))] == [
        "?q=e&page=2",
        "?q=e&datasets=2",
    ]
    second = ok(owner.browser.get(f"{PROJECT}?q=e&page=2&datasets=2"))
    assert ">2 reports with" in second
    assert "datasets/second" in second
