"""Turns within one process. test_capped_server.py has those between two."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from io import BytesIO

import pytest

from benchsite.web.chunked import with_checked_bodies
from benchsite.web.costly import CostlyRequest, foreground_method
from benchsite.web.errors import RefusedError
from results import admission
from results.admission import admitted
from results.formats.memory_budget import reserve
from tests.limits.hostile import MIB
from tests.running import DEADLINE

HUGE = 100 * MIB


@pytest.fixture(autouse=True)
def _own_locks(settings, monkeypatch, tmp_path):
    settings.UPLOAD_WAIT_SECONDS = 0
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def is_admitted(*sizes):
    try:
        with admitted():
            for size in sizes:
                reserve(size)
    except RefusedError:
        return False
    return True


def hold(stack, size):
    stack.enter_context(admitted())
    reserve(size)


@pytest.mark.parametrize(
    ("at_once", "held", "refused"),
    [
        (1, [100], [100]),
        (2, [100], []),
        (2, [100, 100], [100]),
        (1, [100, 20], [64, 100]),
        (1, [100, 64], [5, 20, 64, 100]),
        (1, [5] * 4, []),
        (1, [5] * 9, [5, 20, 64, 100]),
    ],
)
def test_uploads_share_one_bound_of_which_the_largest_leave_a_part(settings, at_once, held, refused):
    settings.HUGE_UPLOADS_AT_ONCE = at_once
    with ExitStack() as stack:
        for size in held:
            hold(stack, size * MIB)
        assert [size for size in (4, 5, 20, 64, 100) if not is_admitted(size * MIB)] == refused
    assert is_admitted(HUGE)


def test_an_upload_that_grows_moves_up_and_gives_its_slots_back():
    with ExitStack() as stack:
        hold(stack, 20 * MIB)
        hold(stack, HUGE)
        assert not is_admitted(20 * MIB, HUGE)
        assert is_admitted(20 * MIB)


def test_huge_uploads_wait_for_their_turn(settings):
    settings.UPLOAD_WAIT_SECONDS = DEADLINE
    inside = threading.Lock()

    def upload():
        with admitted():
            reserve(HUGE)
            assert inside.acquire(blocking=False)
            threading.Event().wait(2 * admission.PAUSE_SECONDS)
            inside.release()

    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        hold(stack, HUGE)
        uploads = [pool.submit(upload) for _ in range(3)]
    assert [each.exception() for each in uploads] == [None] * 3


def test_a_small_upload_steps_aside_only_beside_another():
    with ExitStack() as stack:
        stack.callback(foreground_method.reset, foreground_method.set("POST"))
        hold(stack, MIB)
        assert is_admitted(1000)
        with pytest.raises(CostlyRequest):
            is_admitted(MIB // 8)


@pytest.mark.parametrize(("size", "is_whole"), [(100, True), (101, False)])
def test_a_chunked_body_is_never_cut_to_the_limit(settings, size, is_whole):
    settings.MAX_FILE_BYTES = 100
    environ = {
        "PATH_INFO": "/api/v1",
        "HTTP_TRANSFER_ENCODING": "chunked",
        "wsgi.input": BytesIO(bytes(size)),
    }
    read = with_checked_bodies(lambda seen, _: seen["wsgi.input"].read(int(seen["CONTENT_LENGTH"])))
    if is_whole:
        assert read(environ, None) == bytes(size)
    else:
        with pytest.raises(RefusedError, match="over the limit"):
            read(environ, None)
