"""The real settings, and a way for a test to spoil a report's job just before it stores its tables.

The order is a word in a file that is named after the report's project: see `Lab.sabotage`.
"""

import os
import signal
import time
from pathlib import Path

from django.apps import AppConfig

from benchsite.settings import *  # noqa: F403
from benchsite.settings import INSTALLED_APPS

INSTALLED_APPS = ["sabotaged_settings.Sabotage", *INSTALLED_APPS]
ORDERS = Path(os.environ["SABOTAGE_ORDERS"])


class Sabotage(AppConfig):
    name = "sabotaged_settings"

    def ready(self):
        from benchsite.jobs.claims import Claim
        from reports.models import Revision
        from reports.revisions import scheduling

        scheduling.SETTLE_SECONDS /= 8
        finishing = Claim.finishing

        def sabotaged(claim):
            if claim.task == scheduling.COMPUTE_REVISION:
                written = Revision.objects.filter(pk=claim.subject, generated=False)
                for project in written.values_list("report__project__slug", flat=True):
                    obey(ORDERS / project)
            return finishing(claim)

        Claim.finishing = sabotaged


def obey(path):
    with path.with_suffix(".runs").open("a") as runs:
        print(os.getpid(), file=runs)
    order = path.read_text() if path.exists() else None
    if order == "raise":
        raise RuntimeError("sabotage")
    if order == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "hold once":
        held = path.rename(path.with_suffix(".held"))
        while held.exists():
            time.sleep(0.02)
