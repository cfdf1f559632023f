"""What only a real server and a real database can show about uploads."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from urllib.parse import urlsplit

import pytest

from tests.running import wait_until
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


def test_a_chunked_upload_arrives_whole(site):
    lab = Lab(site)
    text = "test,qps\n" + "".join(f"test-{number},{number}\n" for number in range(1, 100_001))
    path = f"{lab.uploads.replace('speeds', 'piped')}?name=piped.csv"
    reply = curl(lab.script, path, "-X", "POST", "--upload-file", "-", stdin=text)
    assert (reply["rows"], reply["sha256"]) == (100_000, hashlib.sha256(text.encode()).hexdigest())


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
