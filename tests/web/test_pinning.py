"""Outsiders get only the data that an editor chose. U is an upload of an unreleased build."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from benchsite.cli import demo
from reports.models import Link, Report, Revision
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, TEXT, Person, ok, run_awaited_jobs, run_jobs

U = "test,config,qps\nsecret,old,10\nsecret,new,30\n"
RELEASED = {"scan", "load"}
TYPO = TEXT.replace("Some prose", "Better prose")


def upload_u(owner):
    owner.upload(U, "name=u.csv")
    assert "secret" in owner.ratios()


def publish(owner, body="", status=200, query=""):
    reply = ok(owner.api("POST", f"{REPORT}/publish{query}", body), status)
    run_awaited_jobs()
    return reply


def dialog(owner, on_screen):
    """The hidden fields and the chosen revision of the Share dialog, as a browser would send them."""
    html = ok(owner.page(f"/share?on_screen={on_screen}"))
    return {
        "state": re.search(r'name="state" value="(.*?)"', html)[1],
        "revision": re.search(r'<option value="(\w+)" data-name="[^"]*" selected', html)[1],
    }


def restore(owner):
    [deleted] = ok(owner.api("GET", f"{PROJECT}/deleted"))["results"]
    ok(owner.api("POST", f"{PROJECT}/deleted", {"kind": deleted["kind"], "id": deleted["id"]}))
    run_awaited_jobs()


@pytest.fixture
def public(owner, study):
    owner.share(visibility="public")


def test_publishing_takes_the_revision_that_it_names(owner, public, anonymous):
    owner.upload(RESULTS.replace("97", "150"))
    upload_u(owner)
    for sent in ({"body": {"revision": 2}}, {"query": "?revision=2"}):
        reply = publish(owner, **sent)
        assert (reply["revision"], reply["shared_revision"], reply["behind"]) == (3, 2, True)
        assert anonymous.ratios() == {"scan": 1.5, "load": 1.2}
    assert ok(anonymous.api("GET", "/search?q=prose"))["results"][0]["revision"] == 2
    for wrong in (9, 0, "latest", True):
        publish(owner, {"revision": wrong}, 422)
    assert (publish(owner)["behind"], "secret" in anonymous.ratios()) == (False, True)
    events = ok(owner.api("GET", f"{PROJECT}/access-log"))["results"]
    published = [
        (each["by"], each["from"], each["to"]) for each in events if each["action"] == "report.published"
    ]
    assert published == [("owner", None, 1), ("owner", 1, 2), ("owner", 2, 3)]


def by_visibility(owner, **revision):
    owner.share(visibility="public", **revision)
    return Person(), lambda: owner.share(visibility="private")


def by_link(owner, **revision):
    link = owner.new_link(**revision)
    holder = Person(link=link["url"].rpartition("/")[2])
    return holder, lambda: ok(owner.api("DELETE", f"{REPORT}/links/{link['id']}"), 204)


def by_expiring_link(owner, **revision):
    return by_link(owner, **revision)[0], lambda: Link.objects.update(
        expires_at=timezone.now() - timedelta(1)
    )


def by_grant(owner, **revision):
    reader = Person("reader")
    ok(owner.api("PUT", f"{REPORT}/people/reader", {"role": "view", **revision}))
    return reader, lambda: ok(owner.api("DELETE", f"{REPORT}/people/reader"), 204)


def by_invitation(owner, **revision):
    url = ok(owner.api("POST", f"{REPORT}/invitations", revision), 201)["url"]
    reader = Person("invitee")
    reader.browser.post(url)
    return reader, lambda: ok(owner.api("DELETE", f"{REPORT}/people/invitee"), 204)


every_way = pytest.mark.parametrize(
    "share", [by_visibility, by_link, by_expiring_link, by_grant, by_invitation]
)


@every_way
def test_sharing_takes_the_revision_that_it_names(owner, study, share):
    upload_u(owner)
    assert set(share(owner, revision=1)[0].ratios()) == RELEASED


@every_way
def test_sharing_again_shows_the_revision_last_shared(owner, study, share):
    owner.upload(RESULTS.replace("97", "150"))
    reader, close = share(owner)
    assert reader.ratios() == {"scan": 1.5, "load": 1.2}
    close()
    upload_u(owner)
    owner.save(TEXT + "\nAbout the unreleased build.\n")
    reader, _ = share(owner)
    assert (set(reader.ratios()), "unreleased" in ok(reader.page())) == (RELEASED, False)


def save_in_editor(owner, **more):
    fields = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', ok(owner.page("/edit")))
    assert "HX-Redirect" in owner.page("/edit", {**dict(fields), "source": TYPO, **more}).headers
    run_awaited_jobs()


def restore_text(owner):
    owner.save(TYPO)
    owner.save(TEXT)
    ok(owner.api("POST", f"{REPORT}/revisions/3/restore"))
    run_awaited_jobs()


@pytest.mark.parametrize("save", [lambda owner: owner.save(TYPO), save_in_editor, restore_text])
def test_a_save_publishes_the_text_and_no_newer_data(owner, public, anonymous, save):
    upload_u(owner)
    save(owner)
    assert (set(anonymous.ratios()), set(owner.ratios())) == (RELEASED, {*RELEASED, "secret"})
    assert all("Better prose" in ok(each.page()) for each in (anonymous, owner))
    assert len(ok(anonymous.api("GET", "/search?q=better"))["results"]) == 1


def test_saving_the_same_text_changes_nothing_unless_it_asks_for_all_data(owner, public, anonymous):
    upload_u(owner)
    revisions = Revision.objects.count()
    reply = ok(owner.api("PUT", REPORT, TEXT))
    assert (reply["behind"], "without the newer data" in reply["warnings"][0]["message"]) == (True, True)
    assert (Revision.objects.count(), set(anonymous.ratios())) == (revisions, RELEASED)
    assert not owner.save(query="?revision=newest")["behind"]
    assert "secret" in anonymous.ratios()


def test_a_save_adds_a_newly_named_dataset_but_not_one_that_was_only_renamed(owner, anonymous):
    owner.upload()
    owner.upload(U.replace("secret", "other"), dataset=f"{PROJECT}/datasets/more")
    overview = f"{PROJECT}/reports/runs-overview"
    run_jobs()
    ok(owner.api("PATCH", overview, {"visibility": "public"}))
    owner.upload(U, "name=u.csv")
    ok(owner.api("PUT", f"{DATASET}/name", {"slug": "renamed"}))
    text = TEXT.replace("runs", "renamed") + "```table\nid: more\nfrom: more\n```\n"
    ok(owner.api("PUT", overview, text))
    run_jobs()
    page = ok(anonymous.browser.get(overview))
    assert [name in page for name in ("scan", "other", "secret")] == [True, True, False]


def test_a_save_keeps_the_attachments_that_outsiders_had(owner, study, anonymous):
    def attach(name, text):
        assert owner.api("PUT", f"{REPORT}/attachments/{name}", text).status_code == 201

    def shown():
        replies = (anonymous.page(f"/attachments/{name}") for name in ("a.cnf", "late.cnf", "new.cnf"))
        return [reply.text if reply.status_code == 200 else None for reply in replies]

    text = TYPO + "[a](a.cnf) [late](late.cnf)"
    attach("a.cnf", "released")
    owner.save(text, "?visibility=public")
    for name in ("a.cnf", "late.cnf", "new.cnf"):
        attach(name, "unreleased")
    owner.save(text + " [new](new.cnf)")
    assert shown() == ["released", None, "unreleased"]
    chosen = Report.objects.get(slug="study").current_attachments.get(name="a.cnf").pk
    save_in_editor(owner, source=text, attached=chosen)
    assert shown() == ["unreleased", None, None]


def test_going_private_with_a_save_does_not_move_what_was_last_shared(owner, public, anonymous):
    owner.save(TYPO, "?visibility=private")
    owner.share(visibility="public")
    assert "Better prose" not in ok(anonymous.page())


def test_follow_shows_the_newest_and_takes_no_other_revision(owner, public, anonymous):
    owner.share(follow=True)
    upload_u(owner)
    assert "secret" in anonymous.ratios()
    publish(owner, {"revision": 1}, 409)
    owner.share(follow=False, revision=1)
    assert set(anonymous.ratios()) == RELEASED


def test_the_dialog_offers_the_revision_on_screen_or_the_one_last_shared(owner, study, anonymous):
    form = dialog(owner, on_screen=1)
    upload_u(owner)
    ok(owner.page("/share", form | {"visibility": "public"}))
    assert set(anonymous.ratios()) == RELEASED
    owner.share(visibility="private")
    assert dialog(owner, on_screen=2)["revision"] == "1"


def test_a_dialog_that_another_tab_has_overtaken_widens_nothing(owner, public, anonymous):
    form = dialog(owner, on_screen=1)
    owner.share(visibility="private")
    upload_u(owner)
    ok(owner.page("/share", {"comments": "members"}))
    for path, fields in (("/share", {"visibility": "public"}), ("/links", {"role": "view"})):
        assert "Nothing was done" in ok(owner.page(path, form | fields))
    assert (owner.report()["comments"], owner.report()["shared_revision"]) == ("members", None)


def test_a_resent_form_makes_one_link(owner, study):
    form = dialog(owner, on_screen=1) | {"role": "view", "csrfmiddlewaretoken": "of this page"}
    first, second = (re.search(r"/s/\w+", ok(owner.page("/links", form)))[0] for _ in range(2))
    assert (first, Link.objects.count()) == (second, 1)


def test_the_editor_counts_an_open_invitation_as_a_reader(owner, study):
    ok(owner.api("POST", f"{REPORT}/invitations", {}), 201)
    assert "whoever accepts 1 open invitation" in ok(owner.page("/edit"))


@pytest.mark.parametrize("whole_project", [False, True])
def test_a_restored_report_is_private_until_its_sharing_is_confirmed(owner, study, whole_project):
    readers = [share(owner)[0] for share in (by_visibility, by_link, by_grant)]
    invitation = ok(owner.api("POST", f"{REPORT}/invitations", {}), 201)["url"]
    revoked, revoke = by_link(owner)
    revoke()
    upload_u(owner)
    ok(owner.api("DELETE", PROJECT if whole_project else REPORT), 204)
    ok(owner.api("POST", f"{PROJECT}/restore"), 204) if whole_project else restore(owner)
    assert [each.page().status_code for each in readers] == [404] * 3
    assert readers[0].browser.get(invitation).status_code != 200
    former = {"visibility": "public", "follow": False, "people": ["reader"], "links": 1, "invitations": 1}
    assert (owner.report()["visibility"], owner.report()["former_sharing"]) == ("private", former)

    assert owner.share(restore_sharing=True)["former_sharing"] is None
    assert [set(each.ratios()) for each in readers] == [RELEASED] * 3
    assert (revoked.page().status_code, readers[0].browser.get(invitation).status_code) == (404, 200)
    ok(owner.api("PATCH", REPORT, {"restore_sharing": True}), 409)


def test_confirming_does_not_revive_the_link_of_someone_since_removed(owner, member):
    holder = member("editor").link_holder()
    ok(owner.api("DELETE", REPORT), 204)
    restore(owner)
    ok(owner.api("DELETE", f"{PROJECT}/members/editor"), 204)
    owner.share(restore_sharing=True)
    assert holder.page().status_code == 404


def test_a_later_start_leaves_the_demo_as_it_is(owner):
    path = demo.install(owner.user)
    reports = [each.slug for each in Report.objects.filter(overview_of=None).exclude(slug="meltdown")]
    ok(owner.api("PUT", path, "# Edited\n"))
    ok(owner.api("DELETE", f"/projects/demo/reports/{reports[0]}"), 204)
    ok(owner.api("PATCH", "/projects/demo", {"slug": "mine"}))
    before = list(Report.everything.order_by("pk").values())
    assert demo.install(owner.user) == path.replace("demo", "mine")
    ok(owner.api("DELETE", "/projects/mine"), 204)
    assert demo.install(owner.user) is None
    assert list(Report.everything.order_by("pk").values()) == before


def test_a_restored_text_brings_back_its_dataset_and_attachment_as_they_were(owner, study, anonymous):
    ok(owner.api("PUT", f"{REPORT}/attachments/a.cnf", "released"), 201)
    number = owner.save(TEXT + "[a](a.cnf)", "?visibility=public")["revision"]
    owner.save("# Nothing yet\n")
    owner.upload(U, "name=u.csv")
    ok(owner.api("PUT", f"{REPORT}/attachments/a.cnf", "unreleased"), 201)
    ok(owner.api("POST", f"{REPORT}/revisions/{number}/restore"))
    run_awaited_jobs()
    assert (set(anonymous.ratios()), ok(anonymous.page("/attachments/a.cnf"))) == (RELEASED, "released")
