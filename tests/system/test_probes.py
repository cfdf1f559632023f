"""Health, readiness and metrics, as far as they need no process of their own."""

import pytest
from django.db.migrations.recorder import MigrationRecorder

from benchsite.jobs.models import Job
from benchsite.jobs.queue import enqueue
from benchsite.operation import tallies
from tests.system.scraping import Scraped

pytestmark = [pytest.mark.django_db, pytest.mark.each_database]

AUTHORISED = {"Authorization": "Bearer right"}


@pytest.fixture
def scrape(client, settings):
    settings.METRICS_TOKEN = "right"
    return lambda: Scraped(client.get("/metrics", headers=AUTHORISED).text)


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_a_probe_may_come_by_any_host_name_and_nothing_else_may(client, path):
    assert client.get(path, headers={"Host": "probe.example"}).status_code == 200
    assert client.get("/", headers={"Host": "probe.example"}).status_code == 400


def test_a_site_that_needs_a_migration_is_alive_and_not_ready(client):
    MigrationRecorder.Migration.objects.filter(app="jobs").delete()
    assert client.get("/healthz").status_code == 200
    reply = client.get("/readyz")
    assert (reply.status_code, reply.text) == (503, "The database needs `benchsite migrate`.\n")


def test_metrics_are_off_until_there_is_a_token_and_then_need_it(client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "right"
    for wrong in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer rïght"}):
        assert client.get("/metrics", headers=wrong).status_code == 401
    assert client.get("/metrics", headers=AUTHORISED).status_code == 200


def test_jobs_are_counted_by_state(scrape):
    for subject, delay in enumerate((-90, -30, 60, 60, 60, -600)):
        enqueue("counted", subject, delay)
    Job.objects.filter(subject=4).update(state=Job.State.RUNNING, holder="someone")
    Job.objects.filter(subject=5).update(state=Job.State.FAILED)
    metrics = scrape()
    counts = {"waiting": 2, "scheduled": 2, "running": 1, "failed": 1}
    assert {state: metrics.sum("benchsite_jobs", {"state": state}) for state in counts} == counts
    assert 90 <= metrics.sum("benchsite_job_longest_wait_seconds") < 600


def test_job_times_add_up_in_buckets(scrape):
    for seconds in (0.5, 0.5, 2, 1000):
        tallies.count_attempt("timed", "done", seconds)
    metrics, name = scrape(), "benchsite_job_duration_seconds"
    buckets = {"0.25": 0, "0.5": 2, "2.5": 3, "900.0": 3, "+Inf": 4}
    assert {bound: metrics.sum(f"{name}_bucket", {"le": bound}) for bound in buckets} == buckets
    assert metrics.sum(f"{name}_sum") == 1003


def test_nothing_that_a_caller_chooses_becomes_a_label(client, scrape):
    client.get("/projects/unreleased/reports/unreleased?q=unreleased")
    client.get("/unreleased")
    client.generic("UNRELEASED", "/s/unreleased")
    text = scrape().text
    assert 'route="/projects/<name:project>/reports/<name:report>"' in text
    assert "unreleased" not in text.lower()


def test_a_request_keeps_the_id_that_a_proxy_gave_it_if_that_is_plain(client):
    assert client.get("/", headers={"X-Request-ID": "abc-12345"})["X-Request-ID"] == "abc-12345"
    assert client.get("/", headers={"X-Request-ID": "abc 12345"})["X-Request-ID"].isalnum()
