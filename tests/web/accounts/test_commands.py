from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.accounts.tokens import find_token
from benchsite.cli import main
from tests.web.accounts.doing import roles
from tests.web.cast import ok


@pytest.fixture
def benchsite(monkeypatch, capsys):
    monkeypatch.setattr("benchsite.cli.site.migrate", lambda: None)  # the test database is migrated

    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as error:
            status = error.code
        printed = capsys.readouterr()
        return status, printed.out.strip() or printed.err

    return run


def test_token_takes_limits(benchsite, project):
    _, secret = benchsite("token", "owner", "--scope=upload", "--project=perf", "--expires=90d", "--name=ci")
    token = find_token(secret)
    assert (token.name, token.scope, token.project) == ("ci", "upload", project)
    assert (token.expires_at - timezone.now()).days == 89


@pytest.mark.parametrize("flag", ["--project=perf", "--project=", "--expires=2001-01-01", "--expires=soon"])
def test_a_refused_token_leaves_no_user_behind(benchsite, project, flag):
    assert benchsite("token", "ci", "--create-user", "--admin", flag)[0] == 2
    assert not User.objects.filter(username="ci").exists()


def test_deactivating_reactivating_and_a_reset_link(benchsite, outsider, project):
    status, message = benchsite("deactivate", "owner")
    assert (status, "last active owner of `perf`" in message) == (2, True)
    assert benchsite("deactivate", "owner", "--successor", "outsider")[0] == 0
    assert roles(outsider)["outsider"] == "owner"
    assert [benchsite(each, "owner")[0] for each in ("token", "link", "reactivate")] == [2, 2, 0]
    assert "A new password for owner" in ok(
        Client().get(urlsplit(benchsite("link", "owner", "--reset")[1]).path)
    )
