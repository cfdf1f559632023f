"""What this process has decoded or rendered of previews and finished revisions. Only an erasure changes it.

Nothing here says who may have it: every request is authorised first, and then names what it was allowed.
"""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache
from django.conf import settings

from reports.models import Revision, Status

Kept = TypeVar("Kept")
SMALLEST_ENTRY_BYTES = 4096  # for the key, and the objects around the data

_lock = threading.Lock()
_makers: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


def revision_key(revision: Revision) -> tuple[int, str]:
    """Return a revision's cache key: its id and a time, since a restored database reuses ids."""
    return revision.pk, (revision.erased_at or revision.created_at).isoformat()


def get_or_compute(
    revision: Revision, key: Hashable, make: Callable[[], Kept], size: Callable[[Kept], float]
) -> Kept:
    """Return a cached value, or `make` it once for all who ask. `key` holds all else that it depends on."""
    if revision.pk is None or revision.status != Status.READY:
        return make()
    return cached((revision_key(revision), key), make, size)


def cached(key: Hashable, make: Callable[[], Kept], size: Callable[[Kept], float]) -> Kept:
    with _lock:
        maker = _makers.setdefault(key, threading.RLock())
    with maker:
        with _lock:
            entry = _entries().get(key)
        value: Kept = make() if entry is None else entry[0]
        if entry is None:
            _put(key, value, size(value))
    return value


def put(revision: Revision, key: Hashable, value: object, size: float) -> None:
    """Keep a value of about `size` bytes, in place of any under that key."""
    _put((revision_key(revision), key), value, size)


def clear() -> None:
    with _lock:
        _entries().clear()


def _put(key: Hashable, value: object, size: float) -> None:
    with _lock, suppress(ValueError):  # it is larger than the whole cache
        _entries()[key] = value, SMALLEST_ENTRY_BYTES + size


@cache
def _entries() -> LRUCache[Hashable, tuple[Any, float]]:
    return LRUCache(settings.CACHE_BYTES, getsizeof=lambda entry: entry[1])
