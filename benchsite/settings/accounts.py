"""Signing in: see docs/accounts.md."""

from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import PUBLIC_URL, env
from benchsite.settings.limits import checked_rate


def _one_of(name: str, *choices: str) -> str:
    """The first is the default."""
    value: str = env.str(name, "") or choices[0]
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of: {', '.join(choices)}")
    return value


AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"

SIGN_UP = _one_of("BENCHSITE_SIGN_UP", "closed", "external", "open")
NEWCOMERS_INVITED_BY = _one_of("BENCHSITE_NEWCOMERS_INVITED_BY", "anyone", "administrators")

SIGN_IN_RATE = checked_rate(env.str("BENCHSITE_SIGN_IN_RATE", "") or "10/15 minutes")
SIGN_IN_CLIENT_RATE = checked_rate(env.str("BENCHSITE_SIGN_IN_CLIENT_RATE", "") or "100/15 minutes")
SIGN_UP_RATE = checked_rate(env.str("BENCHSITE_SIGN_UP_RATE", "") or "20/hour")
RESET_RATE = checked_rate(env.str("BENCHSITE_RESET_RATE", "") or "10/hour")
ACCOUNT_MAIL_RATE = checked_rate(env.str("BENCHSITE_ACCOUNT_MAIL_RATE", "") or "100/day")

OIDC_ISSUER = env.str("BENCHSITE_OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("BENCHSITE_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("BENCHSITE_OIDC_CLIENT_SECRET", "")
OIDC_NAME = env.str("BENCHSITE_OIDC_NAME", "") or "single sign-on"
OIDC_SIGN_UP = [
    each.strip().lower() for each in (env.str("BENCHSITE_OIDC_SIGN_UP", "") or "invited").split(",")
]

if OIDC_SIGN_UP not in (["invited"], ["anyone"]) and not all(
    each.startswith("@") and len(each) > 1 for each in OIDC_SIGN_UP
):
    raise ImproperlyConfigured(
        "BENCHSITE_OIDC_SIGN_UP must be invited, anyone, or like @example.com,@example.org"
    )
if OIDC_ISSUER and not (OIDC_CLIENT_ID and PUBLIC_URL):
    raise ImproperlyConfigured(
        "BENCHSITE_OIDC_ISSUER needs BENCHSITE_OIDC_CLIENT_ID and BENCHSITE_PUBLIC_URL"
    )
if OIDC_ISSUER and not OIDC_ISSUER.startswith("https://"):
    _issuer = urlsplit(OIDC_ISSUER)
    if _issuer.scheme != "http" or _issuer.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured("BENCHSITE_OIDC_ISSUER must begin with https://, unless it is on loopback")
