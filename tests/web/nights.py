"""A nightly benchmark on a quiet machine, for the tests of histories."""

import random
from datetime import timedelta

from django.utils import timezone

from tests.web.cast import PROJECT, ok, run_awaited_jobs

NIGHTLY = f"{PROJECT}/datasets/nightly"
LEVELS = {"scan": 1000, "load": 200, "join": 50, "sort": 7000}
HEADER = "commit,date,test,time_ns\n"


def commit(night):
    return f"c{night:06x}"


def date(night):
    """Night 30 was last night."""
    return f"{timezone.now().date() + timedelta(days=night - 31)}T02:00:00Z"


def values(night, **factors):
    noise = random.Random(night)
    return {test: level * factors.get(test, 1) * noise.gauss(1, 0.004) for test, level in LEVELS.items()}


def rows(nights, **factors):
    return "".join(
        f"{commit(night)},{date(night)},{test},{value:.2f}\n"
        for night in nights
        for test, value in values(night, **factors).items()
    )


def send_rows(person, text, query="name=history.csv"):
    return person.upload(HEADER + text, query, NIGHTLY)


def send_night(person, night, labels="", name="results.csv", **factors):
    """One file with labels, as `upload --git` sends it."""
    text = "test,time_ns\n" + "".join(
        f"{test},{each:.2f}\n" for test, each in values(night, **factors).items()
    )
    given = {"commit": commit(night), "date": date(night), **dict(each.split("=") for each in labels.split())}
    query = "&".join(f"label={name}={value}" for name, value in given.items())
    return person.upload(text, f"name={name}&{query}", NIGHTLY)


def run_of(person, name, query=""):
    run_awaited_jobs()
    name = commit(name) if isinstance(name, int) else name
    return ok(person.api("GET", f"{NIGHTLY}/runs/{name}?wait=0&{query}"))


def moved(run):
    return {each["dims"]["test"]: each["verdict"] for each in run["results"] if each["verdict"] != "same"}


def findings(person, query=""):
    run_awaited_jobs()
    return ok(person.api("GET", f"{PROJECT}/findings?wait=0&{query}"))["results"]
