"""What `benchsite serve` prints, and the first administrator that it makes."""

import shlex
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from benchsite.accounts import credentials, people
from benchsite.accounts.access import memberships_of
from benchsite.accounts.credentials import FIRST_ADMINISTRATOR
from benchsite.accounts.models import Kind, Role, User
from benchsite.accounts.tokens import issue_token
from benchsite.locations import bundled
from reports.former_names import is_free

TOKEN_NAME = "printed at start"
TOKEN_LIFE = timedelta(days=1)  # it is an administrator's, and what is printed lands in logs


def first_administrator() -> User:
    admin = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    if admin is None:
        named = User.objects.filter(username__iexact=FIRST_ADMINISTRATOR).first()
        admin = named or credentials.create_user(FIRST_ADMINISTRATOR)
        people.reactivate(admin, None)
        people.set_kind(admin, Kind.ADMINISTRATOR, None)
    return admin


def greeting(address: str, admin: User, demo_path: str | None) -> str:
    """Return what `serve` prints. It has secrets only until the administrator can sign in without."""
    parts = [f"benchsite is running at {address}"]
    if demo_path:
        parts.append(f"The demo:\n  {address}{demo_path}")
    if not admin.can_sign_in_again:
        now = timezone.now()
        # One that has been used may be in a script by now, and lasts its day.
        admin.tokens.filter(Q(last_used_at=None) | Q(expires_at__lte=now), name=TOKEN_NAME).delete()
        _, token = issue_token(admin, TOKEN_NAME, expires=now + TOKEN_LIFE)
        sample = shlex.quote(f"@{bundled('examples') / 'meltdown' / 'qps.csv'}")
        dataset = f"projects/{free_project_name('sandbox', admin)}/datasets/meltdown"
        url = f"{address}/api/v1/{dataset}/uploads?name=qps.csv"
        link = address + credentials.new_sign_in_path(admin)
        parts += [
            f"Sign in as {admin.username} (this link works once, within three days):\n  {link}",
            f"The token below expires in a day, on {now + TOKEN_LIFE:%Y-%m-%d at %H:%M} UTC. "
            f"Make one for your scripts at\n  {address}/accounts/tokens",
            "To use `benchsite upload`, paste this into another terminal:\n"
            f"  export BENCHSITE_URL={shlex.quote(address)} BENCHSITE_TOKEN={token}",
            "Or upload a CSV with curl; the reply's report_url is its report:\n"
            f"  curl -H 'Authorization: Bearer {token}' --data-binary {sample} '{url}'",
        ]
    return "\n\n".join(parts) + "\n"


def free_project_name(name: str, user: User) -> str:
    """Return `name`, made longer while it is someone else's, or a project's former name."""
    owned = memberships_of(user).filter(role=Role.OWNER)
    while not (is_free("project", name, name) or owned.filter(project__slug=name)):
        name += "_"
    return name
