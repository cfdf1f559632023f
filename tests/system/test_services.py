"""The settings and names that other programs read, as those programs read them."""

import io

import pytest
from kombu import Connection
from redis import Redis

from benchsite.archive.writing import _file_name
from benchsite.settings.services import _mail_settings, _redis_urls
from benchsite.web.rates import _Counts
from reports.render.exports.archive import Archive
from tests.programs import require
from tests.running import Process


def test_one_socket_url_leads_the_broker_and_the_rates_to_the_same_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redis")
    path = str(folder / "socket")
    command = [require("redis-server"), "--port", "0", "--unixsocket", path, "--requirepass", "a/b"]
    with Process(command, folder / "log", cwd=folder) as server:
        server.wait_for_log("(?i)ready to accept connections")
        for number, query in enumerate(["", "?db=1", "?virtual_host=2"]):
            for_rates, for_broker = _redis_urls(f"redis+socket://:a%2Fb@{path}{query}")
            with Connection(for_broker) as broker:
                broker.default_channel.client.set("broker", 1)
            _Counts(for_rates).shared.storage.incr("rate", 60)
            with Redis(unix_socket_path=path, password="a/b", db=number) as direct:
                assert direct.exists("broker", "benchsite:rates:rate") == 2


@pytest.mark.parametrize(
    ("url", "way"),
    [
        ("smtps://ann:a+b@mail.example:465", "EMAIL_USE_SSL"),
        ("smtps://ann:a+b@mail.example", "EMAIL_USE_SSL"),
        ("smtps://ann:a+b@mail.example:587", "EMAIL_USE_TLS"),
        ("smtp+tls://ann:a+b@mail.example:2525", "EMAIL_USE_TLS"),
    ],
)
def test_smtps_begins_with_tls_unless_its_port_is_for_starttls(url, way):
    read = _mail_settings(url)
    assert [name for name in read if name.startswith("EMAIL_USE")] == [way]
    assert (read["EMAIL_HOST"], read["EMAIL_HOST_PASSWORD"]) == ("mail.example", "a+b")


def test_no_name_in_a_zip_is_a_device_on_windows():
    names = ["aux/NUL.tar.gz", "con .csv", "com1", "_com1", "console.csv", "com10", "a.con"]
    with Archive(io.BytesIO()) as archive:
        paths = [archive.add(name, b"") for name in names]
    assert paths == ["_aux/_NUL.tar.gz", "_con .csv", "_com1", "2/_com1", "console.csv", "com10", "a.con"]
    assert _file_name("runs/prn.txt") == "_prn.txt"  # in a project's archive
