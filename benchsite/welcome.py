"""What `benchsite serve` prints, and the first administrator that it makes."""

import shlex

from benchsite.accounts import credentials
from benchsite.accounts.access import memberships_of
from benchsite.accounts.models import Project, Role, User
from benchsite.locations import bundled

FIRST_ADMINISTRATOR = "admin"


def first_administrator() -> User:
    admin = User.objects.filter(is_superuser=True).order_by("pk").first()
    if admin is None:
        named = User.objects.filter(username__iexact=FIRST_ADMINISTRATOR).first()
        admin = named or credentials.create_user(FIRST_ADMINISTRATOR)
        admin.is_superuser = True
        admin.save()
    return admin


def greeting(address: str, admin: User, demo_path: str | None) -> str:
    """Secrets are printed only until the administrator has set a password."""
    parts = [f"benchsite is running at {address}"]
    if demo_path:
        parts.append(f"The demo:\n  {address}{demo_path}")
    if not admin.has_usable_password():
        token = credentials.new_token(admin, "printed at start")
        sample = shlex.quote(f"@{bundled('examples') / 'meltdown' / 'qps.csv'}")
        dataset = f"projects/{free_project_name('sandbox', admin)}/datasets/meltdown"
        url = f"{address}/api/v1/{dataset}/uploads?name=qps.csv"
        link = address + credentials.new_sign_in_path(admin)
        parts += [
            f"Sign in as {admin.username} (this link works once):\n  {link}",
            "Upload a CSV; the reply's report_url is its report:\n"
            f"  curl -H 'Authorization: Bearer {token}' --data-binary {sample} '{url}'",
        ]
    return "\n\n".join(parts) + "\n"


def free_project_name(name: str, user: User) -> str:
    """`name`, made longer while it is someone else's."""
    while (
        Project.objects.filter(slug=name)
        .exclude(memberships__in=memberships_of(user).filter(role=Role.OWNER))
        .exists()
    ):
        name += "_"
    return name
