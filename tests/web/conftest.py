from unittest.mock import patch

import pytest

from benchsite.accounts.members import set_role
from benchsite.accounts.models import Project, Role
from reports.revisions.tables import Tables
from tests.web.cast import Person

_computed = {}


@pytest.fixture(autouse=True)
def _database(db):
    pass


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
    """A private report over one small upload."""
    with patch.object(Tables, "make", make_once):
        owner.upload()
        return owner.save()


def make_once(tables, name, make=Tables.make):
    """Hundreds of tests start from the same study."""
    if name not in _computed:
        _computed[name] = make(tables, name)[0]
    return _computed[name], tables.fingerprints(name)[0]


@pytest.fixture
def member(study):
    def with_role(role):
        person = Person(role)
        set_role(Project.objects.get(slug="perf"), role, Role(role))
        return person

    return with_role
