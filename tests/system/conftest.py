import pytest

from tests.programs import require
from tests.running import embedded_site
from tests.system.composed import Composed
from tests.system.services import Redis, throwaway_postgres

pytest.register_assert_rewrite("tests.system.main_job")


@pytest.fixture(scope="session")
def postgres():
    with throwaway_postgres(require("initdb")) as server:
        yield server


@pytest.fixture
def composed(postgres, tmp_path):
    """An empty database and a Redis, with the web and worker services not yet started."""
    with Redis(require("redis-server"), tmp_path) as redis:
        yield Composed(tmp_path, postgres.new_database(), redis)


@pytest.fixture(params=["waitress-sqlite", "gunicorn-postgresql"])
def either_site(request, tmp_path):
    if request.param == "waitress-sqlite":
        with embedded_site(tmp_path) as site:
            yield site
    else:
        composed = request.getfixturevalue("composed")
        with composed.web() as site, composed.worker():
            yield site
