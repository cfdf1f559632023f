"""`benchsite worker`."""

import argparse
import os
import sys

from benchsite.cli.errors import CommandError
from benchsite.cli.site import set_up


def worker(arguments: argparse.Namespace) -> None:
    if arguments.concurrency < 1:
        raise CommandError("--concurrency must be 1 or more.")
    if not os.environ.get("REDIS_URL"):
        raise CommandError("A worker needs REDIS_URL. Without it, `benchsite serve` runs the jobs itself.")
    set_up()
    from benchsite.jobs.workers import run_worker

    # Celery says there that it is stopping, which would be the one line that is not in the log's format.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    run_worker(arguments.concurrency)
