"""`benchsite worker`."""

import argparse

from benchsite.cli.errors import CommandError
from benchsite.cli.site import set_up


def worker(arguments: argparse.Namespace) -> None:
    if arguments.concurrency < 1:
        raise CommandError("--concurrency must be 1 or more.")
    set_up()
    from celery.signals import worker_ready
    from django.conf import settings

    from benchsite.celery import app
    from benchsite.jobs.runners import start_sweeper

    if not settings.REDIS_URL:
        raise CommandError("A worker needs REDIS_URL. Without it, `benchsite serve` runs the jobs itself.")
    worker_ready.connect(lambda **_: start_sweeper(), weak=False)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["worker", f"--concurrency={arguments.concurrency}", "--loglevel=INFO", *quiet])
