"""A page is sent a screenful of a discussion, every mark, and a way to all the rest."""

import re
from html import unescape

from django.db import connection
from django.test.utils import CaptureQueriesContext

from reports.comments.models import Comment, Thread
from reports.models import Report
from tests.web.cast import REPORT, RESULTS, SCAN_RATIO, TEXT, ok


def fill(threads, comments_each, anchor=None):
    report = Report.objects.get(slug="study")
    fields = {
        "audience": "readers",
        "visibility_then": "public",
        "anchor": anchor,
        "on_one_cell": bool(anchor),
    }
    made = Thread.objects.bulk_create(
        Thread(report=report, revision=report.latest, **fields) for _ in range(threads)
    )
    Comment.objects.bulk_create(
        Comment(thread=each, body="Words") for each in made for _ in range(comments_each)
    )
    return [thread.pk for thread in made]


def ids(kind, html):
    return [int(each) for each in re.findall(rf'id="{kind}-(\d+)"', html)]


def marks(html):
    return re.search(r'data-marks="(.*?)"', html)[1]


def test_a_thousand_comments_take_the_queries_and_about_the_bytes_of_ten(owner, study, outsider):
    owner.share(visibility="public")

    def first_and_second_view():
        work = []
        for person in (owner, outsider, owner, outsider):
            with CaptureQueriesContext(connection) as queries:
                size = len(ok(person.page()))
            work.append((len(queries), size))
        return zip(*work, strict=True)

    fill(9, 1, SCAN_RATIO)
    first_and_second_view()
    fill(1, 1, SCAN_RATIO)
    few, small = first_and_second_view()
    fill(490, 1, SCAN_RATIO)
    fill(1, 500, SCAN_RATIO)
    many, large = first_and_second_view()
    assert many == few
    assert max(large) < 1.5 * max(small)
    assert re.fullmatch(r"\|main\|\d+\|=501/501", marks(ok(outsider.page())))


def test_links_lead_to_every_comment_without_javascript(owner, study, anonymous):
    owner.share(visibility="public")
    fill(1, 35)
    fill(25, 1)
    page = ok(anonymous.page())
    assert len(ids("comment", page)) == 12
    assert "Show earlier comments (25 more)" in page
    assert "Show more threads (23 more)" in page
    for _ in range(4):
        page = ok(anonymous.page(unescape(re.search(r'class="more[^"]*" href="(.*?)#', page)[1])))
    assert ids("comment", page) == list(Comment.objects.order_by("pk").values_list("pk", flat=True))
    assert 'class="more' not in page


def test_a_thread_is_sent_when_it_is_named_answered_or_its_subject_is_opened(owner, study, anonymous):
    owner.share(visibility="public")
    fill(15, 1, SCAN_RATIO)
    on_load, [last] = fill(15, 1, SCAN_RATIO | {"dims": {"test": "load"}}), fill(1, 1)
    hidden = owner.comment(audience="members")["id"]
    page = ok(anonymous.page())
    assert not {*on_load, last} & set(ids("thread", page))
    assert ids("thread", ok(anonymous.page(f"/threads?thread-{last}=0&thread-{hidden}=9")))[12:] == [last]
    place = marks(page).split(";")[1].partition("=")[0]
    assert ids("thread", ok(anonymous.page(f"/threads?position-{place}=15")))[12:] == on_load
    assert last in ids("thread", ok(owner.page(f"/threads/{last}/comments", {"body": "x"}, htmx=True)))
    back = owner.page(f"/threads/{last}/comments", {"body": "x"}).url
    assert last in ids("thread", ok(owner.browser.get(back)))


def test_marks_are_where_the_threads_say_they_are_in_the_order_of_the_page(owner, study, anonymous):
    summed = TEXT.replace("id: main", "id: main\nsummary: [geomean]\nshow: [ratios]\nrename: {scan: Scan}")
    owner.save(f"{summed}\nLater words.\n")
    owner.share(visibility="public")
    anchors = [
        {"paragraph": "Some prose"},
        {"block": "main"},
        SCAN_RATIO,
        {"block": "main", "dims": {"test": "load"}, "of": "new"},
        {"block": "main", "stat": "geomean"},
        {"paragraph": "Later words"},
        None,
    ]
    made = [owner.comment(anchor=anchor)["id"] for anchor in reversed(anchors)][::-1]
    ok(owner.page("/threads", {"body": "Row", "block": "main", "row": owner_cell(owner)}, htmx=True))
    ok(owner.api("PATCH", f"{REPORT}/threads/{made[1]}", {"resolved": True}))
    owner.upload(RESULTS.replace("load", "save"))  # outdates a thread, for members only
    for person, outdated in ((anonymous, []), (owner, [made[3]])):
        page = ok(person.page())
        in_order = [each for each in ids("thread", page) if each in made and each not in outdated]
        assert in_order == [each for each in made if each not in outdated]
        own = []
        for tag in re.findall(r'<details class="thread[^>]*data-on-[^>]*>', page):
            place = dict(re.findall(r'data-on-(\w+)="(.*?)"', tag))
            key = "|".join(place.get(name, "") for name in ("paragraph", "block", "cell", "ends"))
            own.append(f"{key}={int('resolved' not in tag)}/1")
        assert (marks(page).split(";"), len(own)) == (own, 7 - len(outdated))


def owner_cell(owner):
    return re.search(r'<td[^>]* data-cell="(\d+)"', ok(owner.page()))[1]
