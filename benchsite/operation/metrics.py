"""What /metrics says. Labels hold only names from the code: routes' patterns, tasks and states."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.db.models import Count, Q
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from benchsite.jobs.claims import TASKS
from benchsite.jobs.models import Job
from benchsite.jobs.queue import due_jobs, messages_waiting
from benchsite.operation import tallies
from benchsite.operation.models import Tally

DATABASE_SIZE = {
    "postgresql": "SELECT pg_database_size(current_database())",
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
}


class SiteMetrics(Collector):
    def collect(self) -> Iterator[Metric]:
        tallies.save_pending()
        try:
            stored = [_jobs(), _longest_wait(), *map(_histogram, (tallies.JOBS, tallies.REQUESTS)), _size()]
        except Error:
            stored = []
        yield GaugeMetricFamily("benchsite_database_up", "Whether the database answers", bool(stored))
        if settings.REDIS_URL:
            yield GaugeMetricFamily(
                "benchsite_redis_up", "Whether Redis answers", messages_waiting() is not None
            )
        yield from stored


def _jobs() -> Metric:
    failed, due = Q(state=Job.State.FAILED), Q(due_at__lte=timezone.now())
    states = {
        "waiting": due & ~failed,
        "running": ~due & ~failed & ~Q(holder=""),
        "scheduled": ~due & ~failed & Q(holder=""),
        "failed": failed,
    }
    counts = {state: Count("pk", filter=condition) for state, condition in states.items()}
    found: dict[str, Any] = {row["task"]: row for row in Job.objects.values("task").annotate(**counts)}
    family = GaugeMetricFamily("benchsite_jobs", "Jobs that have not finished", labels=["task", "state"])
    for task in sorted(TASKS.keys() | found.keys()):
        for state in states:
            family.add_metric([task, state], found[task][state] if task in found else 0)
    return family


def _longest_wait() -> Metric:
    first = due_jobs().first()
    seconds = (timezone.now() - first.due_at).total_seconds() if first else 0
    return GaugeMetricFamily("benchsite_job_longest_wait_seconds", "Age of the oldest waiting job", seconds)


def _histogram(histogram: tallies.Histogram) -> Metric:
    series: dict[str, list[Tally]] = defaultdict(list)
    for tally in Tally.objects.filter(metric=histogram.name).order_by("labels"):
        series[tally.labels].append(tally)
    family = HistogramMetricFamily(histogram.name, histogram.meaning, labels=histogram.labels)
    for labels, rows in series.items():
        buckets = [
            (bound, sum(row.count for row in rows if float(row.bound) <= float(bound)))
            for bound in (*histogram.bounds, tallies.NO_BOUND)
        ]
        family.add_metric(json.loads(labels), buckets, sum(row.seconds for row in rows))
    return family


def _size() -> Metric:
    with connection.cursor() as cursor:
        cursor.execute(DATABASE_SIZE[connection.vendor])
        [size] = cursor.fetchone()
    return GaugeMetricFamily("benchsite_database_size_bytes", "Size of the database, uploads included", size)
