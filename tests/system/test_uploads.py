"""What only a real server and a real database can show about uploads."""

import hashlib
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse
from itertools import cycle
from urllib.parse import urlsplit

import pytest

from benchsite.settings.operation import WEB_THREADS
from tests.running import DEADLINE, wait_until
from tests.system.lab import TEXT, Lab, speeds
from tests.system.main_job import body_of, curl

pytestmark = pytest.mark.system

RACERS = 8


def at_once(lab, path, files):
    """The replies to uploading each (name, text) on a connection of its own, to each web server in turn."""
    start = threading.Barrier(len(files))

    def send(file, web):
        name, text = file
        with lab.client(web) as own:
            start.wait()
            return own.post(path, params={"name": name}, data=text)

    with ThreadPoolExecutor(len(files)) as pool:
        return list(pool.map(send, files, cycle(lab.site.webs)))


def statuses(replies):
    return sorted(reply.status_code for reply in replies)


def stalled(lab, first_line, *headers):
    """A connection that sends this much, and reads nothing yet."""
    connection = socket.socket()
    connection.settimeout(DEADLINE)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**14)
    connection.connect(("127.0.0.1", urlsplit(lab.site.web.url).port))
    lines = [f"{first_line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {lab.site.token}", *headers]
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    return connection


def test_a_large_upload_is_read_in_the_background_and_its_slow_readers_hold_no_thread(cluster):
    site, lab = cluster, Lab(cluster)
    text = "test,qps\n" + "".join(f"test-{number},{number}\n" for number in range(1, 100_001))
    path = f"{lab.uploads.replace('speeds', 'piped')}?name=piped.csv"
    reply = curl(lab.script, path, "-X", "POST", "--upload-file", "-", stdin=text)
    assert (reply["rows"], reply["sha256"]) == (100_000, hashlib.sha256(text.encode()).hexdigest())
    [pid] = [each["pid"] for each in site.records() if each.get("path") == f"/api/v1{path.partition('?')[0]}"]
    assert os.getpriority(os.PRIO_PROCESS, pid) > os.getpriority(os.PRIO_PROCESS, site.web.process.popen.pid)

    file, many = f"/api/v1{path.partition('?')[0]}/{reply['id']}/file", range(WEB_THREADS + 1)
    with ExitStack() as stack:
        for _ in many:
            stack.enter_context(stalled(lab, f"POST /api/v1{lab.uploads}", "Content-Length: 99"))
        readers = [HTTPResponse(stack.enter_context(stalled(lab, f"GET {file}"))) for _ in many]
        for reader in readers:
            stack.enter_context(reader).begin()
        assert lab.page().status_code == 200
        assert readers[0].read().decode() == text
    head = lab.script.head(site.web.url + file)
    assert (head.status_code, int(head.headers["Content-Length"])) == (200, len(text))


def test_racing_uploads_make_one_project(site):
    lab = Lab(site)
    path = lab.uploads.replace(lab.name, f"{lab.name}-new")
    replies = at_once(lab, path, [(f"{n}.csv", speeds(n)) for n in range(1, RACERS + 1)])
    assert statuses(replies) == [201] * RACERS
    assert len({urlsplit(reply.json()["report_url"]).path for reply in replies}) == 1
    assert len(list(lab.listed(path))) == RACERS


def test_uploads_that_race_for_one_name_end_in_a_report_on_the_last(site):
    lab = Lab(site)
    [first] = lab.listed(lab.uploads)
    values = list(range(201, 201 + RACERS))

    rivals = at_once(lab, lab.uploads, [(first["name"], speeds(n)) for n in values])
    assert statuses(rivals) == [201] * RACERS
    ids = [reply.json()["id"] for reply in rivals]
    assert [upload["id"] for upload in lab.listed(lab.uploads)] == [max(ids)]
    replaced = sorted(old for reply in rivals for old in reply.json()["replaced"])
    assert replaced == [first["id"], *sorted(ids)[:-1]]
    assert [lab.script.get(f"{lab.uploads}/{each}/file").text for each in ids] == list(map(speeds, values))
    wait_until(lambda: lab.shown() == {values[ids.index(max(ids))]}, "the report to show the last")

    copies = at_once(lab, lab.uploads, [(first["name"], speeds(101))] * RACERS)
    assert statuses(copies) == [200] * (RACERS - 1) + [201]
    lab.check()


def test_two_workers_on_one_report_leave_the_newer_revision_in_sight(cluster):
    lab = Lab(cluster)
    older = lab.hold_a_job()
    lab.upload()
    body_of(lab.script.put(lab.report, f"{TEXT}\nSaved while the first job runs.\n"))
    wait_until(lambda: lab.shown() == lab.stored, "the second worker")
    lab.let_go()
    lab.check()
    assert lab.runs()[0] == older != lab.runs()[1]
    assert "Saved while" in lab.page().text
