"""Retries, redirects and secrets, against small servers on loopback."""

import json
import socket
import sys
import threading
import time
from contextlib import ExitStack
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from benchsite.client import server as requests_module
from benchsite.client.errors import ClientError, UnreachableError
from benchsite.client.server import Server
from tests.running import run

TOKEN = "bs_0123456789abcdef"
FINE = (200, {}, {"fine": True})
HANG_UP, CUT_SHORT = None, (200, {"Content-Length": "999"}, {})


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers.get("Authorization"), body))
        if (reply := self.server.replies.pop(0)) is HANG_UP:
            return
        status, headers, content = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_GET = do_POST = do_PUT = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(cli, monkeypatch):
    """The last one made is the client's site."""
    with ExitStack() as stack:

        def answering(*replies):
            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Scripted))
            server.replies, server.seen, server.url = (
                list(replies),
                [],
                f"http://127.0.0.1:{server.server_port}",
            )
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            monkeypatch.setenv("BENCHSITE_URL", server.url)
            monkeypatch.setenv("BENCHSITE_TOKEN", TOKEN)
            return server

        yield answering


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(requests_module.time, "sleep", slept.append)
    return slept


def post(retries=4):
    return Server.from_environment(retries).call("POST", "/x", body=b"data").json()


def test_passing_trouble_is_retried_with_the_same_request_and_growing_pauses(mock, pauses):
    site = mock(HANG_UP, (502, {}, ""), CUT_SHORT, FINE)
    assert post() == {"fine": True}
    assert site.seen == [("/api/v1/x", f"Bearer {TOKEN}", b"data")] * 4
    assert 0 < pauses[0] < pauses[1] < pauses[2]


def test_retry_after_is_honoured_in_seconds_and_as_a_date(mock, pauses):
    mock((429, {"Retry-After": "45"}, ""), (503, {"Retry-After": formatdate(time.time() + 500)}, ""), FINE)
    post()
    assert pauses == [45, pytest.approx(500, abs=100)]


def test_a_busy_site_is_waited_for_beyond_the_retries_but_not_for_ever(mock, pauses):
    busy = (503, {"Retry-After": "60", "Content-Type": "application/problem+json"}, {})
    mock(*[busy] * 8, FINE)
    assert (post(retries=1), pauses) == ({"fine": True}, [60] * 8)
    for retries, tries in ((0, 1), (1, 12)):
        site = mock(*[busy] * 20)
        with pytest.raises(UnreachableError, match="503"):
            post(retries)
        assert len(site.seen) == tries


def test_an_export_is_asked_for_again_until_it_is_made_or_the_time_is_up(cli, mock):
    ready = (200, {}, {"status": "ready"})
    making = (503, {"Retry-After": "2", "Content-Type": "application/problem+json"}, {})
    for timeout, status, out in (("600", 0, b'"file"'), ("0", 3, None)):
        mock(ready, *[making] * 5, (200, {}, "file"))
        outcome = cli("export", "perf/study", "-o", timeout, "--retries", "1", "--timeout", timeout)
        assert (outcome.status, Path(timeout).read_bytes() if Path(timeout).exists() else None) == (
            status,
            out,
        )


@pytest.mark.parametrize(
    ("name", "warns"), [("a.pdf", True), ("a.csv", True), ("a.htm", False), ("a", False)]
)
def test_an_export_says_when_its_name_promises_another_format(cli, mock, name, warns):
    mock((200, {}, {"status": "ready"}), (200, {}, "file"))
    outcome = cli("export", "perf/study", "-o", name)
    assert (outcome.status, "this will be HTML" in outcome.err) == (0, warns)


@pytest.mark.parametrize("target", ["study", "results/", "/tmp/results", "http://site/projects/p/reports/r"])
def test_a_path_or_an_address_is_no_target(cli, target):
    assert f"`{target}` is not PROJECT/REPORT" in cli("export", target).err


def test_a_very_long_retry_after_ends_the_command(mock, pauses):
    mock((503, {"Retry-After": "86400"}, ""))
    with pytest.raises(UnreachableError, match="86400 s"):
        post()
    assert pauses == []


def test_no_server_is_status_3(cli, monkeypatch, pauses):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # and not listening
        monkeypatch.setenv("BENCHSITE_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        outcome = cli("check", "perf/study", "--retries", "2", "--json")
    assert (outcome.status, outcome.json["outcome"], len(pauses)) == (3, "unreachable", 2)


@pytest.mark.parametrize("reply", [(200, {}, "a sign-in page"), (200, {}, {}), (404, {}, ""), (500, {}, "")])
def test_a_reply_that_is_not_the_sites_never_passes_a_check(cli, mock, reply):
    mock(reply)
    assert cli("check", "perf/study").status == 3


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_to_another_server_is_not_followed(cli, mock, status):
    other = mock(FINE)
    mock((status, {"Location": f"{other.url}/api/v1/x"}, ""))
    outcome = cli("check", "perf/study")
    assert (outcome.status, other.url in outcome.err, other.seen) == (3, True, [])


def test_a_redirect_within_the_site_keeps_the_body(mock):
    site = mock((308, {"Location": "/moved"}, ""), FINE)
    post()
    assert site.seen[1] == ("/moved", f"Bearer {TOKEN}", b"data")


def test_the_next_page_is_asked_of_the_same_server(mock):
    other = mock()
    site = mock(
        (200, {}, {"results": [1], "next": f"{other.url}/x?after=1"}),
        (200, {}, {"results": [2], "next": None}),
    )
    assert Server.from_environment(0).listed("/x") == [1, 2]
    assert site.seen[1][0] == "/api/v1/x?after=1"


def test_neither_the_token_nor_escape_codes_are_printed(cli, mock):
    mock((422, {"Content-Type": "application/problem+json"}, {"detail": f"\x1b[2J Bearer {TOKEN}"}))
    outcome = cli("check", "perf/study", "--json")
    assert outcome.err == "\\x1b[2J Bearer [token]\n"
    assert TOKEN not in outcome.out


@pytest.mark.parametrize(
    ("url", "token"),
    [("", ""), ("file:///x", ""), ("http://me:secret@127.0.0.1", ""), ("http://127.0.0.1", "secret\nx")],
)
def test_unusable_settings_are_refused_without_being_shown(url, token):
    with pytest.raises(ClientError, match="BENCHSITE_") as refusal:
        Server(url, token, retries=0)
    assert "secret" not in str(refusal.value)


def test_a_server_cannot_ask_for_files_that_the_report_does_not_name(cli, mock, write):
    write("secret.csv", "a,b")
    write("study/report.md", "# Title")
    data = {"dataset": "runs", "line": 1, "files": ["../secret.csv"], "options": []}
    site = mock((200, {}, {"data": [data], "attachments": []}))
    assert (cli("publish", "study/report.md", "perf/study").status, len(site.seen)) == (2, 1)


def test_a_report_that_stays_computing_is_status_3(cli, mock):
    mock((200, {}, {"status": "computing", "url": "the report"}))
    assert cli("check", "perf/study", "--timeout", "0").status == 3


def test_progress_is_for_terminals_only(mock, capsys, monkeypatch):
    mock(FINE, FINE)
    monkeypatch.setenv("TERM", "xterm")
    for is_terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda answer=is_terminal: answer)
        Server.from_environment(0).call("POST", "/x", body=bytes(2**20))
        assert ("0.5 of 1.0 MB" in capsys.readouterr().err) == is_terminal


def test_the_benchsite_script_loads_no_library_for_the_client():
    code = """
import sys
before = set(sys.modules)
from benchsite import cli
from benchsite.client import check, export, publish, upload
cli._parser()
loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
print(loaded - sys.stdlib_module_names - {"benchsite", "reports", "results"})
"""
    assert run(sys.executable, "-c", code) == "set()\n"


def test_a_slow_read_is_awaited_and_not_sent_again(cli, mock, write, monkeypatch):
    monkeypatch.setattr(requests_module, "SLOW", 0)
    site = mock((504, {}, {}), *[(202, {}, {"missing": ["a.csv"]})] * 3, FINE)
    outcome = cli("upload", "perf/runs", write("a.csv", "test,qps").name, "--json")
    assert outcome.json == {"fine": True, "changed": False}
    assert [body for _, _, body in site.seen].count(b"test,qps") == 1


def test_upload_check_asks_once_for_each_run_and_gives_up_at_the_timeout(mock, cli, write):
    uploads = [{"id": each, "format": "csv", "labels": {}} for each in (1, 2, 3)]
    stored = 201, {}, {"uploads": uploads, "dimensions": [], "metrics": []}
    computing = 202, {}, {"status": "computing"}

    def judged(verdict, *ids):
        whole, results = {"verdict": verdict, "change": 2}, [{"verdict": "same", "value": 1}]
        run = {"id": ids[0], "uploads": ids, "whole_run": whole, "results": results, "failed": []}
        return 200, {}, {"results": [run]}

    command = ("upload", "p/d", write("a.csv", "1"), "--check", "--json")
    site = mock(stored, computing, judged("same", 1, 2), judged("worse", 3))
    outcome = cli(*command)
    assert (outcome.status, [run["id"] for run in outcome.json["runs"]]) == (1, [3, 1])
    assert [path.split("/")[-2] for path, *_ in site.seen[1:]] == ["1", "1", "3"]
    mock(stored, computing)
    summary = write("summary.md", "passed")
    assert cli(*command, "--timeout", "0", "--summary", summary).status == 3
    assert "incomplete" in summary.read_text()


@pytest.mark.parametrize(
    "flags", [["--branch", "main,fork=1"], ["--branch", ""], ["--summary", "a.md"], ["--check", "--dry-run"]]
)
def test_upload_sends_nothing_with_flags_that_would_mislead(mock, cli, write, flags):
    site = mock()
    assert (cli("upload", "p/d", write("a.csv", "1"), *flags).status, site.seen) == (2, [])
