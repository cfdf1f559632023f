import pytest

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import User
from tests.web.accounts.doing import SITE
from tests.web.cast import Person
from tests.web.test_mail import post  # noqa: F401 - a fixture: a real SMTP server


@pytest.fixture
def project(owner):
    """An empty `perf`, for tests that need no report."""
    return locked_project(owner.user, "perf")


@pytest.fixture
def admin():
    User.objects.create(username="root", is_superuser=True)
    return Person("root")


@pytest.fixture
def mail(post, settings):  # noqa: F811
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = SITE, ["*"]
    return post
