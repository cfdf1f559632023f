"""Who hears of a finding: in the inbox, by mail, and by a webhook to a server on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_network

import pytest
from django.db import transaction
from django.utils import timezone

from benchsite.accounts.models import Project
from reports.alerts import models, sending
from reports.comments.models import Mailbox
from reports.history import signals
from reports.history.models import Finding
from results.models import Dataset
from tests.web.cast import DATASET, PROJECT, REPORT, ok, run_awaited_jobs
from tests.web.nights import rows, send_night, send_rows

SITE = "https://bench.example.org"
TITLE = "<!channel> a_b & c is 50% worse"


@pytest.fixture(autouse=True)
def _site(settings):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, SITE


@pytest.fixture
def finding(study):
    now = timezone.now()
    fields = {"commit": "9c04aa8", "at": now, "previous_at": now, "direction": "worse", "is_stale": False}
    return Finding.objects.create(dataset=Dataset.objects.get(), title=TITLE, **fields)


@transaction.atomic
def announce(finding, signal=signals.finding_opened):
    signal.send(Finding, finding=finding)


def with_mail(person, wanted="all"):
    name = person.user.username
    Mailbox.objects.create(user=person.user, address=f"{name}@x.org", confirmed=True, key=name, wanted=wanted)
    return person


def reasons(*people):
    return [[each["reason"] for each in ok(person.api("GET", "/inbox"))["results"]] for person in people]


def test_watchers_get_one_entry_and_one_mail(owner, member, finding, mailoutbox):
    editor, commenter, viewer = (with_mail(member(role)) for role in ("editor", "commenter", "viewer"))
    with_mail(owner, "mentions")
    assert ">Unwatch<" in ok(editor.browser.get(PROJECT))
    ok(editor.browser.post(f"{PROJECT}/watch", {"watching": "false"}), 302)
    assert ">Watch<" in ok(editor.browser.get(PROJECT))
    assert ok(viewer.api("PUT", f"{PROJECT}/watch", {"watching": True})) == {"watching": True}
    for signal in (signals.finding_opened, signals.finding_undone, signals.finding_opened):
        announce(finding, signal)
        run_awaited_jobs()
    assert reasons(owner, editor, commenter, viewer) == [["finding"], [], [], ["finding"]]
    [mail] = mailoutbox
    assert (mail.to, mail.subject) == (["viewer@x.org"], f"[benchsite] perf/runs: {TITLE}")
    assert mail.extra_headers["List-Unsubscribe"] == f"<{SITE}/unsubscribe/viewer>"
    assert "&lt;!channel&gt;" in ok(viewer.browser.get("/inbox"))
    link = next(word for word in mail.body.split() if word.startswith(SITE))
    assert viewer.browser.get(link.removeprefix(SITE)).url == finding.get_absolute_url()
    assert [each["unread"] for each in ok(viewer.api("GET", "/inbox"))["results"]] == [False]


def test_a_thread_tells_its_assignee_its_writers_and_the_members_it_mentions(
    owner, member, outsider, finding
):
    editor, commenter, viewer = map(member, ("editor", "commenter", "viewer"))
    path = f"{PROJECT}/findings/{finding.pk}"
    ok(commenter.api("POST", f"{path}/comments", {"body": "@viewer @outsider `@editor`"}), 201)
    ok(owner.api("PATCH", path, {"assignee": "editor"}))
    last = ok(owner.api("POST", f"{path}/comments", {"body": "Any news?"}), 201)
    told = ["assignment", "reply"]
    assert reasons(owner, outsider, editor, commenter, viewer) == [[], [], told, told, ["mention", *told]]
    assert "owner assigned you to perf/runs" in ok(editor.browser.get("/inbox"))
    ok(owner.api("DELETE", f"{path}/comments/{last['id']}"), 204)
    assert reasons(editor) == [["assignment"]]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.seen.append(
            (self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
        )
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.send_response(status or 200)
        self.send_header("Location", "/elsewhere")
        with suppress(OSError):
            while not status:  # headers that never end
                self.send_header("More", "soon")
                self.flush_headers()
                threading.Event().wait(0.02)
            self.end_headers()
            self.wfile.write(b"the reply's body")

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.seen, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/hidden-path?a=1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def webhook(owner, study, receiver):
    return ok(owner.api("POST", f"{PROJECT}/webhooks", {"url": receiver.url}), 201)


def deliveries(person):
    run_awaited_jobs()
    [webhook] = ok(person.api("GET", f"{PROJECT}/webhooks"))["results"]
    return webhook["deliveries"]


def test_a_delivery_is_signed_and_retried_under_one_id(
    owner, finding, receiver, webhook, caplog, monkeypatch
):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.3)
    receiver.statuses += [500, 307, None]
    announce(finding)
    [delivery] = deliveries(owner)
    assert (delivery["state"], delivery["attempts"], delivery["status"]) == ("delivered", 4, 200)
    for path, headers, body in receiver.seen:
        signed = sending.signed_headers(
            webhook["secret"], delivery["id"], int(headers["webhook-timestamp"]), body
        )
        assert (path, {name: headers[name] for name in signed}) == ("/hidden-path?a=1", signed)
    sent, url = json.loads(receiver.seen[-1][2]), SITE + finding.get_absolute_url()
    assert sent["text"] == f"perf/runs: &lt;!channel&gt; a_b &amp; c is 50% worse\n{url}"
    assert (sent["type"], sent["data"]["title"], sent["data"]["url"]) == ("finding.opened", TITLE, url)
    assert "no answer in 0.3 seconds" in caplog.text
    assert "hidden-path" not in caplog.text
    shown = ok(owner.browser.get(f"{PROJECT}/webhooks")) + str(ok(owner.api("GET", f"{PROJECT}/webhooks")))
    assert "finding.opened" in shown
    assert "whsec_" not in shown


def test_a_private_address_is_refused_when_added_and_when_sent_to(owner, receiver, webhook, settings):
    settings.WEBHOOK_NETWORKS = []
    assert "private" in ok(owner.api("POST", f"{PROJECT}/webhooks", {"url": receiver.url}), 422)["detail"]
    ok(owner.api("POST", f"{PROJECT}/webhooks/{webhook['id']}/test"), 202)
    [delivery] = deliveries(owner)
    assert (delivery["state"], delivery["attempts"], receiver.seen) == ("failed", 7, [])
    assert "private" in delivery["error"]


def test_old_deliveries_are_dropped_but_none_that_waits(owner, finding, receiver, webhook, monkeypatch):
    monkeypatch.setattr(models, "MOST_DELIVERIES", 2)
    for _ in range(3):
        announce(finding)
    assert (len(deliveries(owner)), len(receiver.seen)) == (2, 3)
    announce(finding, signals.finding_undone)
    assert [each["type"] for each in deliveries(owner)] == ["finding.undone", "finding.opened"]
    assert models.Delivery.objects.count() == 2


@pytest.mark.parametrize("gone", [f"{PROJECT}/members/owner", DATASET, PROJECT])
def test_nothing_goes_to_a_former_member_or_from_what_is_deleted(
    owner, member, finding, receiver, webhook, mailoutbox, gone
):
    member("editor")
    ok(owner.api("DELETE", REPORT), 204)  # which would keep the dataset
    ok(with_mail(owner).api("PUT", f"{PROJECT}/members/editor", {"role": "owner"}))
    announce(finding)
    assert reasons(owner) == [["finding"]]
    ok(owner.api("DELETE", gone), 204)
    run_awaited_jobs()
    assert (reasons(owner), mailoutbox, receiver.seen) == ([[]], [], [])


def test_a_form_that_is_sent_twice_makes_one_webhook(owner, study, receiver):
    form = {"url": receiver.url, "csrfmiddlewaretoken": "of one page"}
    pages = [ok(owner.browser.post(f"{PROJECT}/webhooks", form)) for _ in range(2)]
    secret = Project.objects.get().webhooks.get().secret
    assert [secret in page for page in pages] == [True, True]


def test_a_lasting_change_is_told_once_however_many_nights_follow(owner, receiver, webhook, mailoutbox):
    send_rows(with_mail(owner), rows(range(24)))
    for night in range(24, 30):
        send_night(owner, night, scan=1.5)
    assert (reasons(owner), len(mailoutbox), len(receiver.seen)) == ([["finding"]], 1, 1)
    sent = json.loads(receiver.seen[0][2])["data"]
    assert [each["dims"]["test"] for each in sent["results"]] == ["scan"]
