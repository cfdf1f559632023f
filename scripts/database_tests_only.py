"""A pytest plugin that keeps only the tests that use Django's test database."""

import pytest

DATABASE_FIXTURES = {"db", "transactional_db", "live_server"}
RUN_ONCE = "tests/web/leaks/"  # thousands of requests, whose routes the other tests take on both databases


def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    items[:] = [
        item
        for item in items
        if item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
        if not item.nodeid.startswith(RUN_ONCE)
    ]
