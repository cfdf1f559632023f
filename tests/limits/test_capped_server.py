"""One gunicorn, at the default limits, that the system ends if it takes too much memory or CPU time."""

import gzip
import json
import os
import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPResponse
from pathlib import Path

import pytest

from benchsite.client.errors import RefusedError
from benchsite.client.server import Server
from results.admission import admitted
from results.formats.memory_budget import reserve
from tests.limits import hostile
from tests.limits.hostile import MIB, SMALL
from tests.running import BENCHSITE, DEADLINE, Client, Process, clean_environment, migrated, run

pytestmark = [
    pytest.mark.system,
    pytest.mark.xdist_group("capped"),
    pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit"),
]

SPARE_MEMORY, CPU_SECONDS = 600 * MIB, 10  # for one request
UPLOADS = "/projects/perf/datasets/runs/uploads"
SECRET_KEY = "a key for the tests of limits, which is long enough to be taken for one"


@dataclass
class Capped:
    api: Client
    port: int
    worker: int
    folder: Path

    def cap(self):
        process = Path(f"/proc/{self.worker}")
        data = int((process / "status").read_text().partition("VmData:")[2].split()[0]) * 1024
        ticks = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:13]))
        caps = {
            resource.RLIMIT_DATA: data + SPARE_MEMORY,
            resource.RLIMIT_CPU: ticks // os.sysconf("SC_CLK_TCK") + CPU_SECONDS,
        }
        for kind, most in caps.items():
            resource.prlimit(self.worker, kind, (most, resource.getrlimit(kind)[1]))

    def stored(self):
        return [self.api.get(path).json()["results"] for path in (UPLOADS, "/projects/perf/reports")]

    @contextmanager
    def begun(self, path, *headers):
        with socket.create_connection(("127.0.0.1", self.port), DEADLINE) as connection:
            connection.sendall(
                "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()
            )
            yield connection


def reply_on(connection):
    with closing(HTTPResponse(connection)) as response:
        response.begin()
        return response.status, response.read().decode()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = migrated(tmp_path_factory.mktemp("capped"))
    settings = {"BENCHSITE_UPLOAD_WAIT_SECONDS": "0", "BENCHSITE_SECRET_KEY": SECRET_KEY}
    # polars starts threads, each with memory of its own, by the number of cores.
    environment = clean_environment(folder, TMPDIR=str(folder), POLARS_MAX_THREADS="2", **settings)
    token = run(BENCHSITE, "token", "ann", "--create-user", env=environment).strip()
    options = ["--bind=127.0.0.1:0", "--threads=4", "--no-control-socket"]
    with Process(
        ["gunicorn", "benchsite.wsgi", *options], folder / "log", env=environment, cwd=folder
    ) as web:
        port = int(web.wait_for_log(r"Listening at: http://127.0.0.1:(\d+)")[1])
        worker = int(web.wait_for_log(r"Booting worker with pid: (\d+)")[1])
        with Client(f"http://127.0.0.1:{port}", token) as api:
            assert api.post(UPLOADS, data=SMALL).status_code == 201
            yield Capped(api, port, worker, folder)


@pytest.fixture
def site(server):
    server.cap()
    return server


@pytest.fixture
def unchanged(site):
    before = site.stored()
    yield site
    assert site.stored() == before


@pytest.mark.parametrize("name", hostile.UPLOADS)
def test_an_upload_is_refused(unchanged, name):
    make, query, status, words = hostile.UPLOADS[name]
    reply = unchanged.api.post(f"{UPLOADS}?{query}", data=make())
    assert (reply.status_code, words in reply.text) == (status, True), reply.text[:500]


@pytest.mark.parametrize("name", hostile.REPORTS)
def test_a_report_is_refused(unchanged, name):
    text, status, words = hostile.REPORTS[name]
    reply = unchanged.api.put("/projects/perf/reports/study", data=text)
    assert (reply.status_code, words in reply.text) == (status, True), reply.text[:500]


@pytest.mark.parametrize("length", ["Transfer-Encoding: chunked", f"Content-Length: {200 * MIB}"])
@pytest.mark.parametrize(("path", "status"), [(f"/api/v1{UPLOADS}", 401), ("/upload/save", 403)])
def test_a_stranger_is_refused_before_their_body_has_come(unchanged, length, path, status):
    headers = [length, "Content-Type: multipart/form-data; boundary=x", f"Cookie: csrftoken={'a' * 32}"]
    with unchanged.begun(path, *headers) as connection:
        assert reply_on(connection)[0] == status


def test_the_client_hears_a_refusal_that_comes_while_it_is_sending(unchanged):
    client = Server(f"http://127.0.0.1:{unchanged.port}", "wrong", retries=0)
    with pytest.raises(RefusedError, match="BENCHSITE_TOKEN"):
        client.call("POST", UPLOADS, body=bytes(64 * MIB))


def test_too_long_a_request_is_refused_before_its_body_has_come(unchanged):
    with unchanged.begun(f"/api/v1{UPLOADS}", f"Content-Length: {256 * MIB + 1}") as connection:
        status, text = reply_on(connection)
    assert (status, json.loads(text)["detail"]) == (413, "The request is over the limit of 256 MB.")


@pytest.mark.parametrize(
    ("length", "body"),
    [
        ("Content-Length: 1000", b"test,qps\nload,1"),
        ("Transfer-Encoding: chunked", b"f\r\ntest,qps\nload,1\r\n"),
        ("Transfer-Encoding: chunked", b"f\r\ntest,qps\nload,1\r\nzz\r\n"),
    ],
)
def test_a_body_that_is_cut_short_is_not_stored(unchanged, length, body):
    with unchanged.begun(
        f"/api/v1{UPLOADS}", length, f"Authorization: Bearer {unchanged.api.token}"
    ) as sender:
        sender.sendall(body)
        sender.shutdown(socket.SHUT_WR)
        assert reply_on(sender)[0] == 400


def test_a_chunked_form_of_several_files_arrives_whole(site):
    part = '--x\r\nContent-Disposition: form-data; name="file"; filename="{0}.csv"\r\n\r\ntest,qps\n{0},1\r\n'
    pieces = (each.encode() for each in [part.format("a"), part.format("b"), "--x--\r\n"])
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    reply = site.api.post(f"{UPLOADS}?dry_run=1", data=pieces, headers=headers)
    assert [row["dims"] for row in reply.json()["rows"]] == [{"test": "a"}, {"test": "b"}]


def test_a_huge_upload_in_another_process_turns_away_only_huge_ones(site, settings, monkeypatch):
    settings.SECRET_KEY = SECRET_KEY
    monkeypatch.setattr("tempfile.tempdir", str(site.folder))
    huge = b"\x89PNG" + bytes(65 * MIB)
    before = site.stored()
    with admitted():
        reserve(len(huge))
        with ThreadPoolExecutor(3) as pool:
            bodies = [huge, huge, gzip.compress(huge, 1)]
            refusals = list(pool.map(lambda body: site.api.post(UPLOADS, data=body), bodies))
        assert [(each.status_code, each.headers["Retry-After"]) for each in refusals] == [(503, "10")] * 3
        assert site.stored() == before
        assert "PNG" in site.api.post(UPLOADS, data=huge[: 20 * MIB]).text
        assert site.api.post(f"{UPLOADS}?name=more", data=SMALL + b"load,5\n").status_code == 201
    assert "PNG" in site.api.post(UPLOADS, data=huge).text
