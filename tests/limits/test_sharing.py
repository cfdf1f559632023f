"""No one can take every thread, place to wait, connection or byte of a web process."""

import os
import threading
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from io import BytesIO
from multiprocessing.connection import Connection as Pipe
from queue import SimpleQueue
from types import SimpleNamespace

import pytest

from benchsite.cli.server.background import Background, answer
from benchsite.cli.server.connections import close_beyond
from benchsite.cli.server.threads import Threads, Turn
from benchsite.cli.server.turns import MANY, holders_of
from benchsite.settings.operation import WEB_THREADS
from benchsite.web.costly import COSTLY_BYTES, CostlyRequest, foreground_method, step_aside
from benchsite.web.shares import Holder
from benchsite.web.waiting import MOST_WAITERS, pauses, waiter
from tests.running import DEADLINE

ANN, BOB = (Holder("ann"),), (Holder("bob"),)


@pytest.fixture
def done():
    yield (event := threading.Event())
    event.set()


def test_one_user_gets_half_of_the_threads_and_the_rest_of_their_requests_wait(done):
    threads, begun = Threads(8), SimpleQueue()

    def add(holders):
        return threads.add(lambda: (begun.put(holders), done.wait(DEADLINE)), holders, lambda: False)

    turns = [add(ANN) for _ in range(30)]
    add(BOB)
    assert sorted(begun.get(timeout=DEADLINE) for _ in range(5)) == [ANN] * 4 + [BOB]
    assert [threads.cancel(turn) for turn in turns[:6]] == [False] * 4 + [True] * 2
    done.set()
    assert [begun.get(timeout=DEADLINE) for _ in range(24)] == [ANN] * 24


def test_a_user_who_waits_for_a_job_can_still_read(done):
    threads, read = Threads(2), threading.Event()
    threads.add(lambda: any(done.is_set() for _ in pauses(DEADLINE)), ANN, lambda: False)
    threads.add(read.set, ANN, lambda: False)
    assert read.wait(DEADLINE / 2)


def test_an_address_s_exports_queue_for_a_place_to_wait_and_leave_it_its_pages(done):
    threads, waited, read = Threads(WEB_THREADS, 1 / MANY), SimpleQueue(), threading.Event()

    def ask(path, run):
        request = SimpleNamespace(command="GET", path=f"/projects/p/reports/r{path}", headers={})
        threads.add(run, holders_of(SimpleNamespace(requests=[request], addr=["10.0.0.1"])), lambda: False)

    for path in ["/export.xlsx", "/charts/main.png"] * 15:
        ask(path, lambda: waited.put(any(done.is_set() for _ in pauses(DEADLINE))))
    ask("", read.set)
    assert read.wait(DEADLINE)
    time.sleep(0.1)  # for any that will find no place to give up
    done.set()
    assert [waited.get(timeout=DEADLINE) for _ in range(30)] == [True] * 30


def test_only_a_write_beside_another_starts_a_second_background_process():
    processes = []

    def start(pipes):
        name = b"%d" % len(processes)

        def application(environ, start_response):
            start_response("200 OK", [])
            yield name

        own = [Pipe(os.dup(pipe.fileno())) for pipe in pipes]  # the caller closes its copies
        processes.append(threading.Thread(target=answer, args=[application, own], daemon=True))
        processes[-1].kill = lambda: None
        processes[-1].start()
        return processes[-1]

    def request(method):
        return background({"REQUEST_METHOD": method, "wsgi.input": BytesIO()}, lambda *_: None)

    background = Background(start)
    unfinished = request("POST")
    assert (next(unfinished), list(request("GET")), len(processes)) == (b"0", [b"0"], 1)
    assert (list(request("POST")), list(unfinished), list(request("POST"))) == ([b"1"], [], [b"0"])
    background.stop()
    assert not any(each.is_alive() for each in processes)


def test_one_user_leaves_places_to_wait_and_one_who_has_left_takes_none():
    def waits(holders, has_left=False):
        token = waiter.set(Turn(Threads(1), print, lambda: has_left, holders))
        steps = stack.enter_context(closing(pauses(DEADLINE)))
        is_waiting = [next(steps), next(steps, "ended")] == [None, None]
        waiter.reset(token)
        return is_waiting

    with ExitStack() as stack:
        assert not waits(ANN, has_left=True)
        assert sum(waits(ANN) for _ in range(MOST_WAITERS)) == 12
        assert waits(BOB)


@dataclass(eq=False)
class Connection:
    addr: tuple
    last_activity: int
    size: int
    requests: list = field(default_factory=list)
    is_closed: bool = False

    def handle_close(self):
        self.is_closed = True


def test_the_address_that_holds_the_most_loses_its_longest_silent_connections():
    other, awaiting = Connection(("b",), 0, 20), Connection(("a",), 0, 10, requests=["one"])
    own = [Connection(("a",), silent_since, 10) for silent_since in (3, 1, 2, 4)]
    assert close_beyond(30, [other, awaiting, *own], lambda each: each.size) == 50
    assert [each for each in (other, awaiting, *own) if each.is_closed] == own[1:3]


@pytest.mark.parametrize(
    ("method", "size", "has_stored_nothing", "moves"),
    [
        ("GET", COSTLY_BYTES + 1, False, True),
        ("GET", COSTLY_BYTES, False, False),
        ("POST", COSTLY_BYTES + 1, False, False),
        ("POST", COSTLY_BYTES + 1, True, True),
        (None, COSTLY_BYTES + 1, True, False),
    ],
)
def test_only_a_costly_request_that_is_safe_to_run_again_steps_aside(method, size, has_stored_nothing, moves):
    with ExitStack() as stack:
        stack.callback(foreground_method.reset, foreground_method.set(method))
        if moves:
            stack.enter_context(pytest.raises(CostlyRequest))
        step_aside(size, has_stored_nothing=has_stored_nothing)
