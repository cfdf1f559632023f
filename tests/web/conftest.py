import pytest
from django.db import connection

from benchsite.accounts.members import set_role
from benchsite.accounts.models import Project, Role
from benchsite.jobs.claims import TASKS
from reports.downloads import sending
from reports.downloads.kept import MAKE_EXPORT
from tests.web.cast import Person, run_next_job
from tests.web.copying import Rows

_study = []


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture(autouse=True)
def export_worker(monkeypatch):
    """Makes an export while its request waits. A test can put other work in that pause."""
    meanwhile = [lambda: run_next_job(*{*TASKS} - {MAKE_EXPORT})]

    def looks(seconds):
        yield 0
        for work in meanwhile:
            work()
        yield seconds

    monkeypatch.setattr(sending, "looks", looks)
    return meanwhile


@pytest.fixture
def owner():
    return Person("owner")


@pytest.fixture
def outsider():
    return Person("outsider")


@pytest.fixture
def anonymous():
    return Person()


@pytest.fixture
def study(owner):
    """A private report over one small upload. Hundreds of tests start from it, so it is made only once."""

    def make():
        owner.upload()
        owner.save()

    if Project.objects.exists() or not connection.in_atomic_block:
        make()
    elif _study:
        _study[0].insert(owner.user)
    else:
        _study.append(Rows(make))
    return owner.report()


@pytest.fixture
def member(study):
    def with_role(role):
        person = Person(role)
        set_role(Project.objects.get(slug="perf"), role, Role(role))
        return person

    return with_role
