"""Hosts, cookies, and the headers that tell a browser what a page may do."""

from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from benchsite.settings.environment import PUBLIC_URL, env
from benchsite.settings.secret import generated_secret

DEBUG = env.bool("BENCHSITE_DEBUG", False)
SECRET_KEY = env.str("BENCHSITE_SECRET_KEY", "") or generated_secret()

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("BENCHSITE_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These two bind every host below this one, and are hard to take back: only the domain's owner can say.
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = env.bool("BENCHSITE_HSTS_SUBDOMAINS", False)
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Browsers share cookies among the ports of a host, and other Django sites may be on this one.
SESSION_COOKIE_NAME = "benchsite_session"
CSRF_FAILURE_VIEW = "benchsite.web.errors.csrf_failure"
# No path, as it may hold a secret. Under `no-referrer` forms would send no Origin for the CSRF check.
SECURE_REFERRER_POLICY = "strict-origin"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
