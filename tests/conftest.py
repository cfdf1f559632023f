import gc
import os
import sqlite3
import sys
from contextlib import closing
from tempfile import TemporaryDirectory

import pytest
from _pytest import runner

from benchsite.web.stack import with_a_long_stack
from results.formats.limits import limits
from tests.running import migrated

# Tests that share a server run in one process, which starts it once.
# A module with a server of its own has an `xdist_group` mark instead.
SHARED_SERVERS = {"cluster", "embedded", "chromium"}


def pytest_addoption(parser):
    parser.addoption("--second-database", action="store_true", help="only the tests marked `each_database`")
    parser.addoption("--every-database", action="store_true", help="as if every database test were so marked")


def pytest_configure(config):
    if "BENCHSITE_TEST_TEMPLATE" not in os.environ:  # from scripts/test, or for xdist's workers
        folder = TemporaryDirectory(prefix="benchsite-template-")
        os.environ["BENCHSITE_TEST_TEMPLATE"] = folder.name
        config.add_cleanup(folder.cleanup)


@pytest.hookimpl(tryfirst=True)  # xdist reads the groups in a hook of its own
def pytest_collection_modifyitems(config, items):
    if config.getoption("second_database"):
        items[:] = filter(runs_on_each_database, items)
    for item in items:
        if server := shared_server_of(item):
            item.add_marker(pytest.mark.xdist_group(server))
    # The slowest first, so that no process is left alone with them at the end.
    items.sort(key=lambda item: (not item.get_closest_marker("system"), "db" not in item.fixturenames))


def pytest_ignore_collect(collection_path, config):
    """Importing every module takes longer than the second database's tests do."""
    is_brief = config.getoption("second_database") and not config.getoption("every_database")
    if is_brief and collection_path.match("test_*.py") and "each_database" not in collection_path.read_text():
        return True
    return None


def runs_on_each_database(item):
    if item.config.getoption("every_database"):
        return "db" in item.fixturenames or item.get_closest_marker("django_db")
    return item.get_closest_marker("each_database")


def shared_server_of(item):
    chosen = item.callspec.params.get("site") if hasattr(item, "callspec") else None
    return min(SHARED_SERVERS & {*item.fixturenames, chosen}, default=None)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    for name in ("LD_PRELOAD", "MALLOC_CONF", "PYTHONMALLOC"):  # scripts/test's, and not for what tests start
        os.environ.pop(name, None)
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()  # or every full collection walks all the modules and tests
        gc.set_threshold(20_000)
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    return with_a_long_stack(runner.pytest_runtest_protocol, item, nextitem)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings, request, tmp_path_factory):
    """Starts the second database from the one that servers start from, so that nothing is left to migrate."""
    with closing(sqlite3.connect("file:memorydb_default?mode=memory&cache=shared", uri=True)) as memory:
        if request.config.getoption("second_database"):
            path = migrated(tmp_path_factory.mktemp("template")) / "data" / "benchsite.sqlite3"
            with closing(sqlite3.connect(path)) as template:
                template.backup(memory)
        yield


@pytest.fixture(autouse=True)
def _fresh_rates():
    if rates := sys.modules.get("benchsite.web.rates"):
        rates.forget_local_counts()


@pytest.fixture
def set_limits(monkeypatch):
    """`set_limits(columns=5)`: for this test, in the packages that run without Django."""

    def set_them(**changes):
        for name, value in changes.items():
            assert hasattr(limits(), name)
            monkeypatch.setitem(vars(limits()), name, value)

    return set_them
