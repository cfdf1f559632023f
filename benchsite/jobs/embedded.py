"""Jobs without Redis. They run in child processes, so that one that crashes or is busy spares the site."""

import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from uuid import uuid4

from django.conf import settings
from django.db import close_old_connections

from benchsite.jobs import runners
from benchsite.jobs.queue import due_jobs, wake
from benchsite.jobs.senders import Senders

logger = logging.getLogger(__name__)

USUAL_PROCESSES = 2
SECONDS_TO_HAND_BACK = 10

Start = Callable[[Connection], BaseProcess]


def run_jobs_from(runner: Connection) -> None:
    """Take a turn whenever the runner says so, for the life of a child process."""
    runners.prepare_job_process()
    with suppress(EOFError, ConnectionError):
        while True:
            runner.send("idle")
            delivery = runner.recv()
            close_old_connections()
            runners.take_turn(delivery)


class JobProcess:
    def __init__(self, start: Start) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = start(theirs)
        self.idle = False
        self.delivery = ""
        self.since = time.monotonic()

    @property
    def seconds_in_job(self) -> float:
        return time.monotonic() - self.since if self.delivery else 0

    def wake(self) -> None:
        self.idle, self.delivery, self.since = False, str(uuid4()), time.monotonic()
        with suppress(ConnectionError):  # `listen` finds that it has died
            self.pipe.send(self.delivery)

    def listen(self, seconds: float = 0) -> bool:
        """Note whether it has become idle. Return whether it is alive."""
        try:
            if self.pipe.poll(seconds):
                self.pipe.recv()
                self.idle, self.delivery = True, ""
        except (EOFError, ConnectionError):
            return False
        return True

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Runner:
    """Wakes the processes for due jobs, and replaces those that die."""

    def __init__(self, start: Start, wakeup: socket.socket) -> None:
        runners.become_runner(USUAL_PROCESSES)
        self.start, self.wakeup = start, wakeup
        self.processes = [JobProcess(start)]
        self.senders = Senders(on_end=wake)
        self.ending = threading.Event()
        self.thread = threading.Thread(target=self._run, name="jobs", daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self.ending.set()
        self.thread.join(runners.SECONDS_TO_FINISH + SECONDS_TO_HAND_BACK)
        for each in self.processes:  # if the thread is stuck on the database, Python would wait for them
            each.process.kill()

    def _run(self) -> None:
        while not self.ending.is_set():
            try:
                close_old_connections()
                self._hand_out_jobs()
                self._wait()
            except Exception as error:  # the database may be restarting
                logger.warning("The job runner will try again: %r", error)
                self.ending.wait(settings.JOB_SWEEP_SECONDS)
        deadline = time.monotonic() + runners.SECONDS_TO_FINISH
        for each in self.processes:
            if each.delivery:
                each.listen(max(deadline - time.monotonic(), 0))
            each.end()
        self.senders.join(deadline)
        runners.hand_back_jobs()

    def _hand_out_jobs(self) -> None:
        if idle := [each for each in self.processes if each.idle]:
            for each in idle[: due_jobs().count() if runners.has_job_to_take() else 0]:
                each.wake()
        elif not self.processes or runners.needs_another_process(
            [each.seconds_in_job for each in self.processes]
        ):
            self.processes.append(JobProcess(self.start))
        self.senders.start_due()

    def _wait(self) -> None:
        if self.wakeup in wait([self.wakeup, *(each.pipe for each in self.processes)], runners.POLL_SECONDS):
            self.wakeup.recv(4096)
        for each in list(self.processes):
            if not each.listen():
                self._remove(each, "died")
            elif each.seconds_in_job > settings.JOB_LIMIT_SECONDS:
                self._remove(each, "ran past the time limit")

    def _remove(self, lost: JobProcess, why: str) -> None:
        lost.end()
        self.processes.remove(lost)
        logger.error(
            "A job process %s",
            why,
            extra={"fields": {"process": lost.process.pid, "exit": lost.process.exitcode}},
        )
        if lost.delivery:
            runners.release_crashed(lost.delivery)
        else:
            self.ending.wait(settings.JOB_SWEEP_SECONDS)  # it may be unable to start
