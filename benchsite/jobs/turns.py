"""Whose job is next. Turns go round users and projects, and then round a project's tasks.

A runner works on a usual number of jobs at once, whoever's they are. It takes one more for a user who has
none of those, and one more for a project that has none, so neither can hold all of its processes.
"""

import time
from collections import Counter
from collections.abc import Collection

from cachetools import LRUCache
from django.db import connection, transaction
from django.db.models import Min
from django.utils import timezone

from benchsite.jobs import leases
from benchsite.jobs.models import Job
from benchsite.jobs.queue import due_jobs

SPARE = 2  # how many more than usual that comes to
LONG_JOB_SECONDS = 1  # a process costs memory, so another starts only once a job waits behind such ones


class Turns:
    """The turns among the jobs of some tasks. Each process remembers whom it has served, and when."""

    def __init__(self, tasks: Collection[str]) -> None:
        self.tasks = tasks
        self._served: LRUCache[tuple[object, ...], float] = LRUCache(10_000)

    def in_order(self, usual: int) -> list[tuple[int, int, str]]:
        """Return each user, project and task that has a job which this runner may take."""
        kinds = due_jobs().filter(task__in=self.tasks).order_by().values_list("user", "project", "task")
        if not (waiting := list(kinds.annotate(first=Min("pk")))):
            return []
        leased = Job.objects.filter(task__in=self.tasks, state=Job.State.RUNNING, due_at__gt=timezone.now())
        running = list(leased.exclude(holder="").values_list("user", "project", "holder"))
        users, projects = Counter(each[0] for each in running), Counter(each[1] for each in running)
        own = [each for each in running if each[2].startswith(leases.holder_for(""))]
        own_users, own_projects = {each[0] for each in own}, {each[1] for each in own}
        places = {}
        for user, project, task, first in waiting:
            if len(own) < usual + (user not in own_users) + (project not in own_projects):
                *served, task_served = (self._served.get(key, 0) for key in _keys(user, project, task))
                busy = users[user] + projects[project]
                places[user, project, task] = busy, max(served), min(served), task_served, first
        return sorted(places, key=places.__getitem__)

    @transaction.atomic
    def take(self, usual: int, holder: str) -> Job | None:
        if connection.vendor == "postgresql":  # or two of a runner's processes could take its last place
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [leases.holder_for("")])
        for user, project, task in self.in_order(usual):
            if job := leases.take_first(due_jobs().filter(user=user, project=project, task=task), holder):
                self._served.update(dict.fromkeys(_keys(user, project, task), time.monotonic()))
                return job
        return None


def _keys(user: int, project: int, task: str) -> list[tuple[object, ...]]:
    return [("user", user), ("project", project), (task, project)]
