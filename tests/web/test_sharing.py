"""Who sees what: members follow the data, and everyone else gets what a pinned revision displays."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reports.models import Link
from tests.web.cast import PROJECT, REPORT, RESULTS, SCAN_RATIO, TEXT, Person, ok, run_jobs

UNRELEASED = RESULTS.replace("97", "88") + "scan,nightly,70\n"


def everything_shown_to(person, blocks=("main",)):
    """Every body that a reader can get about the report, refusals included."""
    pages = ["", "/article", "/threads", "?revision=1", "?revision=2"]
    calls = ["", "/threads", "/source"]
    for block in blocks:
        pages += [
            f"/tables/{block}{rest}"
            for rest in (
                "",
                "/rows",
                "/figure",
                f"/figure?{block}.show=values&{block}.base=new",
                *(f"/cells/{cell}" for cell in range(14)),
            )
        ]
        calls += [
            f"/tables/{block}{rest}"
            for rest in ("", "?revision=1", "/drill?cell=test=scan,of=new", "/drill?cell=test=zz")
        ]
    responses = [person.page(suffix) for suffix in pages] + [
        person.api("GET", REPORT + suffix) for suffix in calls
    ]
    responses += [
        person.browser.get("/"),
        person.browser.get(PROJECT),
        person.api("GET", f"{PROJECT}/reports"),
    ]
    assert all(response.status_code < 500 for response in responses)
    return "\n".join(response.content.decode() for response in responses)


@pytest.fixture(params=["public", "internal", "link"])
def share(request, owner):
    """Shares the report in one of the three ways, and gives the reader whom that admits."""

    def reader():
        if request.param == "link":
            holder = owner.link_holder("comment")
            run_jobs()
            return holder
        owner.share(visibility=request.param)
        return Person("outsider")

    return reader


def test_an_upload_publishes_nothing_until_an_editor_does(owner, study, share):
    reader = share()
    assert owner.upload(UNRELEASED)["visible_in"] == []
    assert (owner.report()["revision"], owner.report()["shared_revision"]) == (2, 1)
    assert "Readers outside the project see" in ok(owner.page())
    assert (reader.report()["revision"], reader.ratios()["scan"]) == (1, 0.97)
    assert "nightly" not in everything_shown_to(reader)
    ok(owner.api("POST", f"{REPORT}/publish"))
    assert "nightly" in ok(reader.page())


def test_saving_over_all_data_publishes_that_of_the_moment_and_none_that_races_it(owner, study, share):
    reader = share()
    ok(owner.send(RESULTS.replace("97", "102")), 201)
    ok(owner.api("PUT", f"{REPORT}?revision=newest", TEXT))
    owner.upload(UNRELEASED)
    assert reader.ratios()["scan"] == 1.02


def test_sharing_pins_the_newest_data(owner, study, share):
    ok(owner.send(RESULTS.replace("97", "102")), 201)
    assert share().ratios()["scan"] == 1.02


def test_sharing_more_widely_does_not_publish_newer_data(owner, study, anonymous):
    holder = owner.link_holder()
    owner.upload(UNRELEASED)
    owner.share(visibility="public")
    assert [person.report()["revision"] for person in (holder, anonymous, owner.link_holder())] == [1, 1, 1]


def test_a_report_that_follows_shows_new_data_at_once_and_the_upload_says_so(owner, study, anonymous):
    owner.share(visibility="public", follow=True)
    assert owner.upload(RESULTS.replace("97", "102"))["visible_in"] == [study["url"]]
    assert anonymous.ratios()["scan"] == 1.02
    owner.share(follow=False)
    owner.upload(UNRELEASED)
    assert anonymous.ratios()["scan"] == 1.02


def test_a_non_member_gets_only_what_is_displayed(owner, share):
    rows = "test,config,host,comment,qps\nscan,old,MARKhost,MARKnote,100\n"
    rows += "scan,MARKbuild,MARKhost,,97\nMARKtest,old,MARKhost,,5\n"
    owner.upload(rows, "name=MARKfile.csv")
    owner.save("# MARKearlier\n\n```table\nid: main\nfrom: runs\n```\n")
    owner.comment("MARKthread")
    owner.save("""\
{{ main[test="MARKtest"] }}

```table
id: main
from: runs
where: {test: [scan, MARKtypo]}
compare: {along: config, base: old}
rows: [test]
rename: {MARKbuild: new}
drill: why
```
```table
id: why
from: runs
hidden: true
```
```table
id: broken
from: runs
where: {test: MARKtes}
```
""")
    reader = share()
    blocks = ("main", "why", "broken")
    shown_to_members = everything_shown_to(owner, blocks)
    for marker in ("host", "note", "build", "test", "file", "earlier", "thread", "typo"):
        assert f"MARK{marker}" in shown_to_members
    shown = everything_shown_to(reader, blocks)
    assert "0.97" in shown
    assert "MARK" not in shown
    refusal = reader.comment(anchor={"block": "main", "dims": {"config": "MARKbuil"}}, status=422)
    assert "MARKbuild" not in str(refusal)


def test_with_only_ratios_shown_no_absolute_value_gets_out(owner, share):
    runs = [("old", 70001), ("old", 70003), ("new", 35001), ("new", 35003)]
    owner.upload(
        "test,config,run,qps\n" + "".join(f"scan,{c},{n % 2},{qps}\n" for n, (c, qps) in enumerate(runs))
    )
    owner.save()
    reader = share()
    owner.comment(anchor={"block": "main", "dims": {"test": "scan", "config": "old"}}, audience="readers")
    assert reader.threads()[0]["value_then"] == pytest.approx(70002)
    chart = "```chart\nid: bars\nuse: main\n```\n{{ main[test=scan, config=old] }}\n"
    owner.save(TEXT.replace("id: main", "id: main\nshow: [ratios]") + chart)
    assert "70,001" in everything_shown_to(owner)
    shown = everything_shown_to(reader, ("main", "bars"))
    assert "0.50" in shown
    assert [
        digits
        for digits in ("70,00", "35,00", "70001", "70002", "35001", "35002")
        if digits in shown.replace("0.50001", "")
    ] == []


def test_a_revoked_or_expired_link_is_404_everywhere_at_once(owner, study):
    owner.share(visibility="public")
    revoked, expired = owner.link_holder(), owner.link_holder()
    first, second = Link.objects.order_by("pk")
    response = revoked.page()
    assert response.status_code == 200
    assert "no-store" in response["Cache-Control"]
    assert "noindex" in response["X-Robots-Tag"]
    assert response["Referrer-Policy"] == "strict-origin"
    assert revoked.link not in str(vars(first))
    assert owner.api("DELETE", f"{REPORT}/links/{first.pk}").status_code == 204
    Link.objects.filter(pk=second.pk).update(expires_at=timezone.now() - timedelta(seconds=1))
    for holder in (revoked, expired):
        suffixes = ("", "/article", "/threads", "/tables/main", "/tables/main/rows", "/tables/main/cells/0")
        assert {holder.page(suffix).status_code for suffix in suffixes} == {404}
        assert holder.api("GET", f"{REPORT}/tables/main").status_code == 404
    assert ok(owner.api("GET", f"{REPORT}/links"))["results"] == []


def test_making_a_report_private_again_shuts_readers_out(owner, study, anonymous):
    owner.share(visibility="public")
    assert "A study" in ok(anonymous.browser.get("/"))
    owner.share(visibility="private")
    assert "A study" not in everything_shown_to(anonymous)


@pytest.mark.parametrize(
    ("method", "suffix", "body", "status"),
    [
        ("PATCH", "", {"visibility": "everyone"}, 422),
        ("PATCH", "", {"visibilty": "public"}, 422),
        ("PATCH", "", "{not json", 400),
        ("PATCH", "", "[]", 400),
        ("POST", "/links", {"role": "edit"}, 422),
        ("POST", "/links", {"expires": "2001-01-01T00:00Z"}, 422),
        ("POST", "/threads", '{"body": "\\ud800"}', 400),
        ("POST", "/threads", {"body": "a\0b"}, 422),
        ("POST", "/threads", {"body": " "}, 422),
        ("POST", "/threads", {"body": "x", "anchor": SCAN_RATIO | {"block": "a\0"}}, 422),
        ("GET", "?wait=soon", "", 422),
        ("GET", "?wait=nan", "", 422),
        ("GET", "/tables/main?revision=99999999999", "", 422),
        ("GET", "/nothing", "", 404),
    ],
)
def test_bad_requests_get_a_problem_document(owner, study, method, suffix, body, status):
    response = owner.api(method, REPORT + suffix, body)
    assert ok(response, status)["status"] == status
    assert response["Content-Type"] == "application/problem+json"
    assert owner.report() == study
