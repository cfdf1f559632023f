import sys

import pytest

from results.formats.limits import limits


def pytest_collection_modifyitems(items):
    """The slowest first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.get_closest_marker("system") is None)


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
