from unittest.mock import patch

import pytest

from benchsite.accounts.members import set_role
from benchsite.accounts.models import Project, Role
from reports.analysis.compute import compute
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
    with patch("reports.tasks.compute", compute_once):
        owner.upload()
        return owner.save()


def compute_once(document, *inputs):
    """Hundreds of tests start from the same study."""
    blocks = tuple(document.blocks)
    if blocks not in _computed:
        _computed[blocks] = compute(document, *inputs)
    return _computed[blocks]


@pytest.fixture
def member(study):
    def with_role(role):
        person = Person(role)
        set_role(Project.objects.get(slug="perf"), role, Role(role))
        return person

    return with_role
