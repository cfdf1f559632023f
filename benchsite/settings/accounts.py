"""The settings of signing in."""

from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import PUBLIC_URL, env, one_of, text
from benchsite.settings.limits import rate_from

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"

SIGN_UP = one_of("BENCHSITE_SIGN_UP", "closed", "external", "open")
NEWCOMERS_INVITED_BY = one_of("BENCHSITE_NEWCOMERS_INVITED_BY", "anyone", "administrators")

SIGN_IN_RATE = rate_from("BENCHSITE_SIGN_IN_RATE", "10/15 minutes")
SIGN_IN_CLIENT_RATE = rate_from("BENCHSITE_SIGN_IN_CLIENT_RATE", "100/15 minutes")
SIGN_UP_RATE = rate_from("BENCHSITE_SIGN_UP_RATE", "20/hour")
RESET_RATE = rate_from("BENCHSITE_RESET_RATE", "10/hour")
ACCOUNT_MAIL_RATE = rate_from("BENCHSITE_ACCOUNT_MAIL_RATE", "100/day")

OIDC_ISSUER = env.str("BENCHSITE_OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("BENCHSITE_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("BENCHSITE_OIDC_CLIENT_SECRET", "")
OIDC_NAME = text("BENCHSITE_OIDC_NAME", "single sign-on")
OIDC_SIGN_UP = [each.strip().lower() for each in text("BENCHSITE_OIDC_SIGN_UP", "invited").split(",")]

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
