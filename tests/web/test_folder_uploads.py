"""A folder in one request or in parts, through the client, with Django's test client as the network."""

import json
import threading
from email.message import Message
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchsite.accounts.tokens import issue_token
from benchsite.client import parts, server
from benchsite.client.errors import CutError
from results.formats import reader
from results.models import Batch, Upload
from tests.client.conftest import cli, write  # noqa: F401
from tests.formats.test_bundle import zipped
from tests.web.cast import DATASET, ok

A, B = "test,qps\nscan,10\n", "test,qps\nscan,12\n"
FOLDER = {
    "r/README.md": "# Runs\n",
    "r/crash/run1.csv": "",
    "r/mem.csv": "host,disk,qps\na,b,5 MB\n",
    "r/more.zip": zipped({"zip/run1.csv": B, "zip/my.cnf": "[mysqld]\n"}),
    "r/new/run1.csv": A,
    "r/new/run2.csv": "test,QpS\nscan,11\n",
    "r/none.zip": zipped({}),
    "r/old/run1 copy.csv": A,
    "r/old/run1.csv": A,
}


class Network:
    """Passes the client's requests to the site. `faults` holds what becomes of the next parts' replies."""

    def __init__(self):
        self.faults, self.parts = [], []

    def send(self, method, url, body, headers, token):
        address = urlsplit(url)
        kind = headers.get("Content-Type", "application/octet-stream")
        response = Client().generic(method, f"{address.path}?{address.query}", body, kind, headers=token)
        if "part=1" in address.query:
            self.parts.append(body)
            if self.faults and (fault := self.faults.pop(0)):
                raise fault
        received = Message()
        received["Content-Type"] = response.get("Content-Type", "")
        return server.Reply(response.status_code, received, response.content)


@pytest.fixture
def network(owner, cli, write, monkeypatch):  # noqa: F811
    found = Network()
    monkeypatch.setenv("BENCHSITE_URL", "http://localhost")
    monkeypatch.setenv("BENCHSITE_TOKEN", issue_token(owner.user, "nightly", scope="upload")[1])
    monkeypatch.setattr(server.Server, "_send", lambda self, *call: found.send(*call[:4], self._headers))
    monkeypatch.setattr(server.time, "sleep", lambda seconds: None)
    monkeypatch.setattr(parts, "PART_FILES", 2)
    monkeypatch.setattr(parts, "PARTS_AT_ONCE", 1)  # another thread would not see the test's database
    for name, content in FOLDER.items():
        write(name, content)
    found.upload = lambda *more, to="runs": cli("upload", f"perf/{to}", "r", "--json", *more)
    return found


def without_ids(reply):
    uploads = sorted((each["name"], each["rows"], each["format"]) for each in reply["uploads"])
    return {**reply, "id": 0, "uploads": uploads, "report_url": ""}


def test_parts_give_what_one_request_does(network, monkeypatch):
    in_parts = network.upload().json
    assert (len(network.parts), Batch.objects.count()) == (5, 0)
    assert [each["name"] for each in in_parts["metrics"]] == ["qps_size", "qps"]
    assert [each["file"] for each in in_parts["skipped"]] == ["r/README.md", "r/zip/my.cnf"]
    assert (in_parts["rows"], in_parts["changed"]) == (6, True)
    again = network.upload().json
    assert (without_ids(again)["uploads"], again["changed"]) == (without_ids(in_parts)["uploads"], False)
    assert not any(b"QpS" in body for body in network.parts[5:])
    monkeypatch.setattr(parts, "PART_FILES", 99)
    assert without_ids(network.upload(to="whole").json) == without_ids(in_parts)


def test_after_a_cut_nothing_is_sent_or_read_twice(network, monkeypatch):
    names, read = [], reader.read
    monkeypatch.setattr(reader, "read", lambda *given, **more: names.append(given[1]) or read(*given, **more))
    network.faults = [None, ConnectionResetError(), KeyboardInterrupt()]
    assert (network.upload().status, Upload.objects.count()) == (130, 0)
    assert network.upload().json["rows"] == 6
    assert (len(network.parts), names.count("r/new/run1.csv")) == (5, 1)


def test_a_broken_table_stores_nothing_and_only_its_correction_is_sent_again(network, write):  # noqa: F811
    write("r/z/run1.csv", A + "load,abc\n")
    [error] = network.upload().json["errors"]
    assert (error["file"], error["line"], Upload.objects.count()) == ("r/z/run1.csv", 3, 0)
    write("r/z/run1.csv", A + "load,1\n")
    assert (network.upload().json["rows"], len(network.parts)) == (8, 6)


def test_limits_are_met_before_anything_is_sent(network, write, set_limits):  # noqa: F811
    write("r/core", "x" * 5000)
    set_limits(file_bytes=4000, folder_bytes=100)
    assert ("over the limit of 100 bytes" in network.upload().err, network.parts) == (True, [])
    reply = network.upload("--include", "new", "--include", "core", "--exclude", "*.zip").json
    assert ([each["file"] for each in reply["skipped"]], reply["rows"]) == (["r/core"], 2)


def test_a_script_commits_its_batch(owner):
    for body in ("[]", '{"files": [{"name": "a", "size": "1"}]}'):
        ok(owner.send(body, "batch=b&commit=1"), 422)
    ok(owner.send("", "batch=b&commit=1"), 404)
    listed = json.dumps({"files": [{"name": "a.csv", "size": 1}]})
    assert ok(owner.send(listed, "batch=b&commit=1"), 202)["missing"] == ["a.csv"]
    owner.upload(A, "batch=b&part=1&name=a.csv")
    assert ok(owner.send("", "batch=b&commit=1"), 201)["rows"] == 1


def test_twins_are_runs_of_their_own_unless_all_were_renamed(owner):
    def send(files, status):
        ok(owner.send(zipped(files), ""), status)
        return len(ok(owner.api("GET", f"{DATASET}/uploads"))["results"])

    old = {"old/run1.csv": A, "old/run2.csv": A, "old/time.csv": B}
    assert (send(old, 201), send(old, 200)) == (3, 3)
    assert send({name.replace("old", "moved"): text for name, text in old.items()}, 200) == 3
    assert send({"new/run1.csv": A, "new/run2.csv": A, "new/time.csv": B.replace("12", "13")}, 201) == 6
    assert send({**old, "old/run3.csv": A, "old/run1.csv.bak": A}, 201) == 7


def test_a_failed_run_replaces_no_other_night_and_survives_a_correction(owner):
    night = "commit,test,qps\n9c04aa8,scan,10\n"
    ok(owner.send(zipped({"a1.csv": night, "a2.csv": night.replace("10", "11")}), ""), 201)
    reply = ok(owner.send(zipped({"a1.csv": night.replace("9c", "7d"), "a2.csv": ""}), ""), 201)
    assert (reply["replaced"], reply["format"]) == ([], "csv, failed")
    ok(owner.api("PATCH", DATASET, {"better": {"qps": "lower"}}))
    assert Upload.objects.filter(replaced_at=None).count() == 4


def test_more_files_take_no_more_queries(owner):
    def queries(batch, count):
        files = {f"{batch}/t{n}.csv": f"test,qps\n{batch}{n},10\n" for n in range(count)}
        with CaptureQueriesContext(connection) as made:
            owner.upload(zipped(files), f"batch={batch}&part=1&name=r.zip")
            assert ok(owner.send("", f"batch={batch}&commit=1"), 201)["rows"] == count
        return len(made)

    queries("first", 2)
    queries("second", 2)  # which marks the overview as stale
    assert queries("few", 2) == queries("many", 12)


def test_two_parts_are_sent_at_once_and_none_after_an_error():
    both, sent = threading.Barrier(2, timeout=30), []

    def send(part):
        sent.extend(part)
        both.wait()
        if part[0] in "cd":
            raise CutError("lost", False)

    with pytest.raises(CutError):
        parts.send_together([[name] for name in "abcdef"], send)
    assert sorted(sent) == list("abcd")
