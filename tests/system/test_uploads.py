"""What only a real server and a real database can show about uploads."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.running import Client
from tests.system.main_job import body_of, curl
from tests.system.speeds import UPLOADS, speeds, speeds_shown

pytestmark = pytest.mark.system

RACERS = 8


def at_once(client, path, files):
    """The replies to uploading each (name, text) on a connection of its own."""
    start = threading.Barrier(len(files))

    def send(file):
        name, text = file
        with Client(client.api.removesuffix("/api/v1"), client.token) as own:
            start.wait()
            return own.post(path, params={"name": name}, data=text)

    with ThreadPoolExecutor(len(files)) as pool:
        return list(pool.map(send, files))


def statuses(replies):
    return sorted(reply.status_code for reply in replies)


def test_a_chunked_upload_arrives_whole(either_site):
    ann = either_site.client("ann")
    text = "test,qps\n" + "".join(f"test-{number},{number}\n" for number in range(1, 100_001))
    reply = curl(ann, f"{UPLOADS}?name=piped.csv", "-X", "POST", "--upload-file", "-", stdin=text)
    assert (reply["rows"], reply["sha256"]) == (100_000, hashlib.sha256(text.encode()).hexdigest())


def test_racing_uploads_end_in_a_report_on_the_newest_data(either_site):
    ann = either_site.client("ann")
    values = list(range(101, 101 + RACERS))

    new_project = at_once(ann, UPLOADS, [(f"{n}.csv", speeds(n, f"test-{n}")) for n in values])
    assert statuses(new_project) == [201] * RACERS
    assert len({reply.json()["report_url"] for reply in new_project}) == 1
    assert speeds_shown(ann) == values

    one_name = "/projects/lab/datasets/nightly/uploads"
    rivals = at_once(ann, one_name, [("run.csv", speeds(n)) for n in values])
    assert statuses(rivals) == [201] * RACERS
    ids = [reply.json()["id"] for reply in rivals]
    assert [upload["id"] for upload in body_of(ann.get(one_name))["results"]] == [max(ids)]
    assert sorted(old for reply in rivals for old in reply.json()["replaced"]) == sorted(ids)[:-1]
    assert speeds_shown(ann, "/projects/lab/reports/nightly-overview") == [values[ids.index(max(ids))]]

    copies = at_once(ann, one_name, [("run.csv", speeds(200))] * RACERS)
    assert statuses(copies) == [200] * (RACERS - 1) + [201]
    assert speeds_shown(ann, "/projects/lab/reports/nightly-overview") == [200]
    assert "Traceback" not in either_site.server.log
