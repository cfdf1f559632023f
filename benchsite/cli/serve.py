"""`benchsite serve`: the whole site in one process."""

import argparse
import os
import signal
import socket
import sys

from benchsite.cli.errors import CommandError
from benchsite.cli.site import migrate

THREADS = 32  # more than reports.waiting.MOST_WAITERS
EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(arguments: argparse.Namespace) -> None:
    host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    everywhere = arguments.host in EVERY_ADDRESS
    if not os.environ.get("BENCHSITE_PUBLIC_URL"):
        os.environ.setdefault("BENCHSITE_ALLOWED_HOSTS", "*" if everywhere else host)
    listener = _listen(arguments.host, arguments.port)
    migrate()

    from django.conf import settings
    from django.db import connection
    from waitress.server import create_server

    from benchsite import demo, welcome
    from benchsite.jobs.runners import start_local_runners
    from benchsite.wsgi import application

    address = (
        settings.PUBLIC_URL or f"http://{'127.0.0.1' if everywhere else host}:{listener.getsockname()[1]}"
    )
    admin = welcome.first_administrator()
    greeting = welcome.greeting(address, admin, demo.install(admin) if arguments.demo else None)
    connection.close()
    if not settings.REDIS_URL:
        start_local_runners()
    server = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        ident="benchsite",
        asyncore_use_poll=True,
        connection_limit=500,
        # Above the site's own limit, whose refusal says more.
        max_request_body_size=2 * settings.MAX_FILE_BYTES,
    )
    # waitress stops cleanly on SystemExit, and sets no handler itself.
    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, lambda *_: sys.exit(0))
    print(greeting, flush=True)
    server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host} port {port}: {error}. Try another --port.") from None
