"""Email, against a real SMTP server on loopback."""

import asyncio
import re
import threading
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.smtp import SMTP
from django.test import Client
from django.utils import timezone

from benchsite.accounts.members import set_role
from benchsite.accounts.models import Kind, Project, Role, User
from benchsite.accounts.people import deactivate, set_kind
from benchsite.jobs.models import Job
from reports.comments.models import Mailbox, Notification
from tests.web.cast import PROJECT, REPORT, TEXT, Person, ok, run_jobs, run_next_job


class PostOffice:
    def __init__(self):
        self.received, self.is_busy = [], False

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.is_busy:
            return "451 Try again later"
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def delivered(self):
        run_jobs()
        received, self.received = self.received, []
        return received


@pytest.fixture
def post(settings):
    office, loop = PostOffice(), asyncio.new_event_loop()
    listening = loop.create_server(lambda: SMTP(office, hostname="localhost", loop=loop), "127.0.0.1", 0)
    server = loop.run_until_complete(listening)
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    settings.SENDS_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.sockets[0].getsockname()
    yield office
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    server.close()
    loop.close()


def choose(person, wanted="all", address="ada@example.com"):
    ok(person.browser.post("/inbox/email", {"address": address, "wanted": wanted}), 302)


def links(message):
    return re.findall(r"http://testserver(\S+)", message.get_content())


@pytest.fixture
def ada(member, post):
    person = member("commenter")
    choose(person)
    [confirmation] = post.delivered()
    ok(person.browser.get(links(confirmation)[0]), 302)
    return person


def test_a_mention_is_mailed_by_a_job_as_plain_text(owner, ada, post):
    owner.save(TEXT.replace("A study", '"<b>x</b> & 读取"'))
    thread = owner.comment("@commenter <b>x</b> =1+1\n.\nBcc: eve@example.com")
    assert post.received == []
    [message] = post.delivered()
    assert message["Subject"].strip() == "[benchsite] owner mentioned you in <b>x</b> & 读取"
    assert (message["To"], message["Bcc"], message.get_content_type()) == (
        "ada@example.com",
        None,
        "text/plain",
    )
    assert "> @commenter <b>x</b> =1+1" in message.get_content()
    assert ada.browser.get(links(message)[0]).url == f"{REPORT}#thread-{thread['id']}"


def test_a_guests_name_cannot_add_a_header(owner, ada, post):
    guest = owner.link_holder("comment")
    thread = ada.comment(audience="readers")["id"]
    fields = {"body": "Hi", "name": "Eve\r\nBcc: eve@example.com"}
    ok(guest.api("POST", f"{REPORT}/threads/{thread}/comments", fields), 201)
    [message] = post.delivered()
    assert message["Subject"].strip() == "[benchsite] Eve Bcc: eve@example.com (guest) replied in A study"
    assert guest.link not in message.as_string()


def test_one_click_unsubscribes_but_a_scanners_visit_does_not(owner, ada, post):
    owner.comment("@commenter")
    [message] = post.delivered()
    assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    url, mail_program = message["List-Unsubscribe"].strip("<> "), Client(enforce_csrf_checks=True)
    ok(mail_program.get(url))
    owner.comment("@commenter")
    assert len(post.delivered()) == 1
    ok(mail_program.post(url, {"List-Unsubscribe": "One-Click"}))
    owner.comment("@commenter")
    assert post.delivered() == []


def test_the_preference_and_an_unconfirmed_address_hold_mail_back(owner, ada, post):
    choose(ada, "mentions")
    path = f"{REPORT}/threads/{ada.comment()['id']}/comments"
    for body in ("A reply", "For @commenter"):
        ok(owner.api("POST", path, {"body": body}), 201)
    assert ["mentioned" in message["Subject"] for message in post.delivered()] == [True]
    choose(ada, address="typo@example.com")
    owner.comment("@commenter")
    assert [message["Subject"] for message in post.delivered()] == ["[benchsite] Confirm your address"]


def test_nothing_is_mailed_once_access_or_the_comment_is_gone(owner, ada, post):
    thread = owner.comment("@commenter")
    ok(owner.api("DELETE", f"{REPORT}/threads/{thread['id']}/comments/{thread['comments'][0]['id']}"), 204)
    owner.comment("@commenter")
    set_role(Project.objects.get(slug="perf"), "commenter", None)
    assert post.delivered() == []
    assert not Job.objects.exists()


def test_a_busy_server_is_tried_again_but_not_for_ever(owner, ada, post):
    post.is_busy = True
    owner.comment("@commenter, lost")
    assert post.delivered() == []
    owner.comment("@commenter, late")
    assert run_next_job()
    post.is_busy = False
    assert ["late" in message.get_content() for message in post.delivered()] == [True]


def test_a_confirmation_waits_out_greylisting_but_a_corrected_address_does_not(post, db):
    def refused():
        Job.objects.update(due_at=timezone.now())
        assert run_next_job()
        return [round((job.due_at - timezone.now()) / timedelta(minutes=1)) for job in Job.objects.all()]

    post.is_busy = True
    choose(person := Person("ada"))
    assert [refused() for _ in range(4)] == [[1], [5], [25], []]
    choose(person)
    assert refused() == [1]
    choose(person, address="ada@example.org")
    assert Job.objects.get().due_at <= timezone.now()
    post.is_busy = False
    assert [message["To"] for message in post.delivered()] == ["ada@example.org"]


ENDINGS = {
    "member": lambda owner: owner.api("DELETE", f"{PROJECT}/members/ada"),
    "member of a public report": lambda owner: owner.api("DELETE", f"{PROJECT}/members/ada"),
    "grant": lambda owner: owner.api("DELETE", f"{REPORT}/people/ada"),
    "public": lambda owner: owner.api("PATCH", REPORT, {"visibility": "private"}),
    "internal": lambda _: set_kind(User.objects.get(username="ada"), Kind.EXTERNAL, None),
    "account": lambda _: deactivate(User.objects.get(username="ada"), None),
}


@pytest.mark.parametrize("way_in", ENDINGS)
def test_losing_access_ends_the_inbox_its_count_and_queued_mail_at_once(owner, study, post, way_in):
    ada = Person("ada")
    Mailbox.objects.create(user=ada.user, address="ada@example.com", confirmed=True, key="k", site="http://x")
    if "member" in way_in:
        set_role(Project.objects.get(slug="perf"), "ada", Role.COMMENTER)
    if way_in in ("member", "grant"):
        ok(owner.api("PUT", f"{REPORT}/people/{'ada' if way_in == 'grant' else 'owner'}", {"role": "view"}))
    else:
        owner.share(visibility="public" if "public" in way_in else "internal")
    owner.comment("@ada, mailed", audience="readers")
    assert len(post.delivered()) == 1
    owner.comment("@ada, queued", audience="readers")
    assert "Inbox, 2 unread" in ok(ada.browser.get("/"))

    ENDINGS[way_in](owner)
    assert "unread" not in ok(ada.browser.get("/"))
    assert b"mailed" not in ada.browser.get("/inbox").content + ada.api("GET", "/inbox").content
    assert post.delivered() == []


def test_a_link_brings_its_holder_no_notifications_that_could_outlive_it(owner, study, post):
    holder = owner.link_holder("comment", name="ada")
    path = f"{REPORT}/threads/{holder.comment()['id']}/comments"
    ok(owner.api("POST", path, {"body": "Thanks, @ada"}), 201)
    assert not Notification.objects.exists()


def test_a_deactivated_user_is_not_asked_to_confirm_an_address(member, post):
    choose(person := member("viewer"))
    deactivate(person.user, None)
    assert post.delivered() == []


def test_editors_are_told_of_waiting_comments_and_mailed_once_until_they_look(
    owner, ada, member, post, anonymous
):
    project, viewer = Project.objects.get(slug="perf"), member("viewer")
    set_role(project, "commenter", Role.EDITOR)
    owner.share(visibility="public", comments="guests")

    def reasons(person):
        return [each["reason"] for each in ok(person.api("GET", "/inbox"))["results"]]

    first, second, _ = (anonymous.comment(name="Eve") for _ in range(3))
    assert [message["Subject"] for message in post.delivered()] == [
        "[benchsite] Eve (guest) waits for approval in A study"
    ]
    assert (reasons(owner), reasons(ada), reasons(viewer)) == (["approval"] * 3, ["approval"] * 3, [])
    for thread, approved in ((first, True), (second, False)):
        path = f"{REPORT}/threads/{thread['id']}/comments/{thread['comments'][0]['id']}"
        ok(owner.api("PATCH", path, {"approved": approved}), 204)
    assert reasons(ada) == ["approval"]

    ada.browser.post("/inbox")
    anonymous.comment()
    assert len(post.delivered()) == 1
    ada.browser.post("/inbox")
    anonymous.comment()
    set_role(project, "commenter", Role.COMMENTER)
    assert (reasons(ada), post.delivered()) == ([], [])
