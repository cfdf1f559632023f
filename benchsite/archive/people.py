"""Which account here stands for each person in an archive. A name alone never decides it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from benchsite.accounts.credentials import create_user
from benchsite.accounts.models import User
from benchsite.archive.contents import PEOPLE
from benchsite.archive.reading import Archive, ArchiveError, DamagedError
from benchsite.web.errors import RefusedError
from results.formats.problems import no_such, quoted


@dataclass(frozen=True)
class Person:
    id: int
    username: str
    is_active: bool
    is_external: bool
    date_joined: datetime


@dataclass(frozen=True)
class Match:
    person: Person
    account: User
    is_new: bool

    def __str__(self) -> str:
        kind = "a new account" if self.is_new else "the existing account"
        return f"{self.person.username} is {kind} `{self.account.username}`"


def matched_people(archive: Archive, chosen: Mapping[str, str]) -> list[Match]:
    """Find or make an account for each person, in a transaction. `chosen` maps names to accounts."""
    people = _people(archive)
    names = [person.username for person in people]
    if unknown := sorted(chosen.keys() - set(names)):
        raise ArchiveError(f"--user: {no_such('person in the archive', unknown[0], names)}")
    if doubtful := [each.username for each in people if each.username not in chosen and _has_namesake(each)]:
        raise ArchiveError(
            f"Accounts here are named like {quoted(doubtful)}, and may be other people's. For each, give "
            "`--user NAME` if it is the same person, or `--user NAME=OTHER` to use or make another account."
        )
    matches = [_match(person, chosen.get(person.username, person.username)) for person in people]
    if len({match.account.pk for match in matches}) < len(matches):
        raise ArchiveError("Two people of the archive cannot share one account.")
    return matches


def _people(archive: Archive) -> list[Person]:
    people = []
    for location, record in archive.records(PEOPLE):
        try:
            joined = datetime.fromisoformat(record["date_joined"])
            standing = bool(record["is_active"]), bool(record["is_external"])
            people.append(Person(int(record["id"]), str(record["username"]), *standing, joined))
        except (KeyError, TypeError, ValueError) as error:
            raise DamagedError(f"{location}: {error!r}") from None
    return people


def _has_namesake(person: Person) -> bool:
    """Return whether another's account has the name. One made in the same microsecond is their own."""
    alike = User.objects.filter(username__iexact=person.username)
    return (
        alike.exists() and not alike.filter(username=person.username, date_joined=person.date_joined).exists()
    )


def _match(person: Person, name: str) -> Match:
    if account := User.objects.filter(username=name).first():
        return Match(person, account, is_new=False)
    try:
        account = create_user(name, external=person.is_external)
    except RefusedError as error:
        raise ArchiveError(f"The account `{name}` cannot be made: {error}") from None
    account.is_active, account.date_joined = person.is_active, person.date_joined
    account.save()
    return Match(person, account, is_new=True)
