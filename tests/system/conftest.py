"""One embedded site and one cluster serve most tests here. What one test kills is restarted for the next."""

import os

import pytest

from tests.programs import require
from tests.running import migrated

pytest.register_assert_rewrite("tests.system.main_job", "tests.system.lab")

from tests.system.deployments import Cluster, Embedded  # noqa: E402
from tests.system.services import Redis, copy_of, throwaway_postgres  # noqa: E402

LOG_TAIL = 6000


@pytest.fixture(scope="package")
def postgres():
    with throwaway_postgres(require("initdb")) as server:
        yield server


@pytest.fixture
def new_database(request):
    """Gives the address of an empty database, on the server of scripts/test if there is one."""

    def address():
        if not (shared := os.environ.get("BENCHSITE_TEST_DATABASE_URL")):
            return request.getfixturevalue("postgres").new_database()
        return copy_of(f"{shared.rpartition('/')[0]}/template1")

    return address


@pytest.fixture(scope="package")
def _cluster(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with Redis(require("redis-server"), folder) as redis, Cluster(folder, postgres, redis) as site:
        yield site


@pytest.fixture(scope="package")
def _embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    migrated(folder / "serve")
    with Embedded(folder) as site:
        yield site


def _lent(site):
    site.start()
    yield site
    for order in site.orders.iterdir():
        order.unlink()
    for service in site.services:
        print(f"--- {service.folder.name}\n{service.log[-LOG_TAIL:]}")  # pytest shows it if the test fails


@pytest.fixture
def cluster(_cluster):
    yield from _lent(_cluster)


@pytest.fixture
def embedded(_embedded):
    yield from _lent(_embedded)


@pytest.fixture(params=["embedded", "cluster"])
def site(request):
    return request.getfixturevalue(request.param)
