def pytest_collection_modifyitems(items):
    """The slowest first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.get_closest_marker("system") is None)
