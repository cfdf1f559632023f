import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from reports.analysis.table import Table
from tests.web.cast import REPORT, RESULTS, SCAN_RATIO, TEXT, Person, ok


def bodies(person):
    return [comment["body"] for thread in person.threads() for comment in thread["comments"]]


def test_comment_reply_and_resolve(owner, member):
    thread = owner.comment("Why?", anchor=SCAN_RATIO)
    assert (thread["anchor"], thread["audience"], thread["value_then"]) == (SCAN_RATIO, "members", 0.97)
    path = f"{REPORT}/threads/{thread['id']}"
    colleague, first = member("commenter"), thread["comments"][0]["id"]
    reply = ok(colleague.api("POST", f"{path}/comments", {"body": "Noise", "parent": first}), 201)
    assert (reply["author"], reply["parent"]) == ("commenter", first)
    assert ok(colleague.api("PATCH", path, {"resolved": True}))["resolved"] is True
    assert bodies(owner) == ["Why?", "Noise"]
    assert ok(owner.api("PATCH", path, {"resolved": False}))["resolved"] is False


def test_a_reply_answers_only_a_comment_of_its_own_thread(owner, study):
    one, other = owner.comment(), owner.comment()
    body = {"body": "x", "parent": other["comments"][0]["id"]}
    assert "parent" in ok(owner.api("POST", f"{REPORT}/threads/{one['id']}/comments", body), 422)["detail"]


def test_a_thread_stays_on_its_cell_when_rows_move_and_change(owner, study):
    owner.comment(anchor=SCAN_RATIO)
    owner.upload("test,config,qps\nload,new,60\nzip,old,1\nscan,new,102\nload,old,50\nscan,old,100\n")
    [thread] = owner.threads()
    assert (thread["value_then"], thread["value_now"], thread["outdated"]) == (0.97, 1.02, False)
    assert "0.97 when written, 1.02 now" in ok(owner.page())


def test_a_thread_whose_cell_is_gone_is_kept_as_outdated(owner, study):
    owner.comment(anchor=SCAN_RATIO)
    owner.upload(RESULTS.replace("scan", "seek"))
    [thread] = owner.threads()
    assert (thread["outdated"], thread["value_now"], thread["anchor"]) == (True, None, SCAN_RATIO)
    assert "outdated" in ok(owner.page())


def test_a_thread_on_a_ratio_is_not_on_its_difference(owner, study):
    owner.comment(anchor=SCAN_RATIO)
    owner.save(re.sub("compare: .*", "compare: {along: config, as: difference}", TEXT))
    owner.comment(anchor=SCAN_RATIO)
    found = [(each["anchor"], each["value_then"], each["value_now"]) for each in owner.threads()]
    assert found == [(SCAN_RATIO, 0.97, None), (SCAN_RATIO, -3, -3)]


def test_threads_follow_a_rename_and_readers_use_the_displayed_names(owner, study, outsider):
    owner.share(visibility="public")
    owner.comment(anchor=SCAN_RATIO)
    owner.save(TEXT.replace("id: main", "id: main\nrename: {scan: Full scan}"))
    displayed = SCAN_RATIO | {"dims": {"test": "Full scan"}}
    outsider.comment(anchor=displayed)
    assert [(thread["anchor"], thread["value_now"]) for thread in outsider.threads()] == [
        (displayed, 0.97)
    ] * 2
    assert [thread["anchor"] for thread in owner.threads()] == [SCAN_RATIO] * 2


def test_names_that_look_alike_are_distinct_anchors(owner):
    names = ["读取", "写入", "???", "x" * 299 + "a", "x" * 299 + "b"]
    owner.upload(
        "\ufefftest,config,qps\n" + "".join(f"{n},old,1\n{n},new,{i + 2}\n" for i, n in enumerate(names))
    )
    owner.save()
    assert [owner.comment(anchor=SCAN_RATIO | {"dims": {"test": n}})["value_then"] for n in names] == [
        2,
        3,
        4,
        5,
        6,
    ]


def test_an_anchor_may_be_a_block_a_row_or_a_value_but_must_exist(owner, study):
    assert owner.comment(anchor={"block": "main"})["anchor"] == {"block": "main"}
    assert owner.comment(anchor={"block": "main", "dims": {"test": "scan"}})["value_then"] is None
    assert (
        owner.comment(anchor={"block": "main", "dims": {"test": "scan", "config": "old"}})["value_then"]
        == 100
    )
    assert (
        "did you mean `scan`"
        in owner.comment(anchor=SCAN_RATIO | {"dims": {"test": "scam"}}, status=422)["detail"]
    )
    assert "nope" in owner.comment(anchor={"block": "nope"}, status=422)["detail"]


def test_a_comment_from_an_open_page_lands_on_the_cell_that_the_page_showed(owner, study):
    owner.upload("test,config,qps\nload,old,1\nscan,old,2\n")
    ok(owner.page("/threads", {"body": "Here", "block": "main", "cell": 0, "revision": 1}, htmx=True))
    [thread] = owner.threads()
    assert (thread["anchor"]["dims"], thread["value_then"], thread["value_now"]) == (
        {"test": "scan", "config": "old"},
        100,
        2,
    )


def test_widening_a_report_never_widens_a_thread(owner, study, outsider, anonymous):
    owner.comment("while private")
    holder = owner.link_holder("comment")
    owner.comment("still private")
    holder.comment("by link", name="Ada")
    owner.share(visibility="internal")
    outsider.comment("while internal")
    owner.share(visibility="public")
    owner.comment("while public")
    owner.comment("among us", audience="members")
    assert len(bodies(owner)) == 6
    assert bodies(holder) == ["by link", "while internal", "while public"]
    assert bodies(outsider) == ["while internal", "while public"]
    assert bodies(anonymous) == bodies(owner.link_holder()) == ["while public"]
    hidden = owner.threads()[0]["id"]
    assert outsider.api("POST", f"{REPORT}/threads/{hidden}/comments", {"body": "x"}).status_code == 404


def test_a_thread_on_unpublished_numbers_does_not_show_them_to_readers(owner, study, anonymous):
    owner.share(visibility="public")
    owner.upload(RESULTS.replace("97", "61") + "scan,nightly,70\n")
    assert owner.comment(anchor=SCAN_RATIO)["audience"] == "members"
    owner.comment(anchor=SCAN_RATIO | {"of": "nightly"}, audience="readers", status=422)
    assert owner.comment(anchor=SCAN_RATIO, audience="readers")["value_then"] == 0.61
    [thread] = anonymous.threads()
    assert (thread["value_then"], thread["value_now"]) == (0.97, 0.97)


def test_a_guest_with_a_comment_link_takes_part_under_a_name(owner, study):
    [comment] = owner.link_holder("comment").comment(name="owner")["comments"]
    assert (comment["author"], comment["guest"], comment["approved"]) == ("owner", True, True)
    assert ">guest<" in ok(owner.page())


def test_the_comments_setting_says_who_may_post(owner, study, outsider, anonymous):
    owner.share(visibility="public", comments="members")
    outsider.comment(status=403)
    owner.link_holder("comment").comment()
    owner.share(comments="signed-in")
    anonymous.comment(status=401)
    own = outsider.comment()["id"]
    assert ok(outsider.api("PATCH", f"{REPORT}/threads/{own}", {"resolved": True}))["resolved"]
    assert Person("other").api("PATCH", f"{REPORT}/threads/{own}", {"resolved": False}).status_code == 403


def test_other_guests_comments_wait_for_approval(owner, study, anonymous):
    owner.share(visibility="public", comments="guests")
    assert anonymous.comment("Welcome", name="Ada")["comments"][0]["approved"] is False
    assert "once an editor has approved" in ok(
        anonymous.page("/threads", {"body": "Spam", "name": "x"}, htmx=True)
    )
    assert bodies(anonymous) == []
    for thread, approved in zip(owner.threads(), (True, False), strict=True):
        path = f"{REPORT}/threads/{thread['id']}/comments/{thread['comments'][0]['id']}"
        assert owner.api("PATCH", path, {"approved": approved}).status_code == 204
    assert bodies(anonymous) == bodies(owner) == ["Welcome"]


def test_more_threads_take_no_more_queries_or_table_work(owner, study, outsider, monkeypatch):
    owner.share(visibility="public")
    anchors = [SCAN_RATIO, {"block": "main", "dims": {"test": "load"}}, {"paragraph": "prose"}, None]
    for_readers, views = Table.for_readers, []
    monkeypatch.setattr(Table, "for_readers", lambda table: views.append(table) or for_readers(table))

    def work_after(rounds):
        for anchor in anchors * rounds:
            outsider.comment("Ask @owner", anchor=anchor)
        views.clear()
        with CaptureQueriesContext(connection) as queries:
            for person in (owner, outsider):
                ok(person.page())
                person.threads()
            ok(owner.browser.get("/inbox"))
        return len(queries), len(views)

    owner.comment()
    work_after(1)
    assert work_after(1) == work_after(4)


def test_a_row_is_what_runs_across_in_the_readers_view(owner, study):
    for view in ("", "main.transpose=1"):
        form = {"body": "Row", "block": "main", "row": 0, "revision": 1, "view": view}
        ok(owner.page("/threads", form, htmx=True))
    assert [thread["anchor"]["dims"] for thread in owner.threads()] == [{"test": "scan"}, {"config": "old"}]


def test_a_poll_tells_only_of_what_the_reader_can_see(owner, study, anonymous):
    owner.share(visibility="public")

    def changes(action):
        [version] = re.findall(r'data-version="(\w+)"', ok(anonymous.page("/threads")))
        action()
        return anonymous.page(f"/threads?version={version}").status_code != 204

    thread = owner.comment()
    path = f"{REPORT}/threads/{thread['id']}"
    comment = f"{path}/comments/{thread['comments'][0]['id']}"
    assert not changes(lambda: owner.comment(audience="members"))
    assert changes(owner.comment)
    assert changes(lambda: owner.api("PATCH", path, {"resolved": True}))
    assert changes(lambda: owner.api("PATCH", comment, {"body": "Other words"}))
    assert changes(lambda: owner.api("DELETE", comment))
    assert changes(lambda: owner.api("PATCH", f"{REPORT}/discussion", {"locked": True}))


def test_the_preview_renders_markdown_and_keeps_html_as_text(owner, study):
    html = ok(owner.page("/threads/preview", {"body": "**b** <script>x</script> @owner"}))
    assert (
        html
        == '<p><strong>b</strong> &lt;script&gt;x&lt;/script&gt; <span class="mention">@owner</span></p>\n'
    )
    assert owner.threads() == []
