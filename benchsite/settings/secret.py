"""The secret key of a site that is given none."""

from functools import cache

from django.utils.functional import lazy

from benchsite.locations import secret_in_data_dir
from benchsite.settings.services import DATABASES


def generated_secret() -> object:
    """Return the site's own key. With PostgreSQL it is read from there: processes may share no folder."""
    if "sqlite" in DATABASES["default"]["ENGINE"]:
        return secret_in_data_dir()
    return lazy(_secret_in_database, str)()


@cache
def _secret_in_database() -> str:
    from benchsite.operation.models import SigningKey

    return SigningKey.objects.get().value
