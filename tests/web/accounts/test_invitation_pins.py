import pytest

from tests.web.accounts.doing import invite, join
from tests.web.cast import REPORT, RESULTS, Person, ok


def test_an_open_invitation_counts_as_sharing(owner, study):
    path = invite(owner, REPORT)
    owner.upload(RESULTS.replace("97", "150"))
    previewed = ok(owner.page("/as-outsider"))
    offered = "Publish revision 2 to" in ok(owner.page("/share"))
    join(path, "vendor")
    seen = ok(Person("vendor").page())
    assert "0.97" in seen
    assert ("0.97" in previewed, offered) == (True, True)


def test_a_second_invitation_publishes_nothing_to_the_first(owner, study):
    path = invite(owner, REPORT)
    owner.upload(RESULTS.replace("97", "150"))
    invite(owner, REPORT)
    join(path, "vendor")
    assert Person("vendor").ratios()["scan"] == pytest.approx(0.97)
