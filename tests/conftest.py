import sys

import pytest


def pytest_collection_modifyitems(items):
    """The slowest first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.get_closest_marker("system") is None)


@pytest.fixture(autouse=True)
def _fresh_rates():
    if rates := sys.modules.get("benchsite.web.rates"):
        rates.forget_local_counts()
