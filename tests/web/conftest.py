import pytest

from benchsite.accounts.members import set_role
from benchsite.accounts.models import Project, Role
from tests.web.cast import Person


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
    owner.upload()
    return owner.save()


@pytest.fixture
def member(study):
    def with_role(role):
        person = Person(role)
        set_role(Project.objects.get(slug="perf"), role, Role(role))
        return person

    return with_role
