"""The database, Redis, the mail server, and where webhooks may go."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured

from benchsite.locations import embedded_database
from benchsite.settings.environment import PUBLIC_URL, env

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": embedded_database()}}
DATABASES["default"] |= {"CONN_MAX_AGE": 3600, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A deferred transaction that turns into a write fails at once instead of waiting its turn.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # Large pages store bulk a third sooner. A database keeps the size that it was made with.
        "init_command": "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    DATABASES["default"]["ENGINE"] = "benchsite.web.postgresql"
    # A server that has vanished must give an error in seconds. The URL's own parameters win.
    _TIMEOUTS = {
        "connect_timeout": 3,
        "keepalives_idle": 15,
        "keepalives_interval": 5,
        "tcp_user_timeout": 30_000,
    }
    DATABASES["default"]["OPTIONS"] = _TIMEOUTS | DATABASES["default"].get("OPTIONS", {})
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"


def _verifying(url: str) -> str:
    """Make a `rediss://` URL check certificates. kombu would not, and redis-py takes only one spelling."""
    if not url.startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    wanted = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if wanted not in ("required", "optional", "none"):
        raise ImproperlyConfigured("`ssl_cert_reqs` in REDIS_URL must be required, optional or none")
    return f"{address}?{urlencode(options | {'ssl_cert_reqs': wanted})}"


def _redis_urls(url: str) -> tuple[str, str]:
    """Return a URL for redis-py and for kombu, which spell a socket and its database differently."""
    if not url.startswith("redis+socket://"):
        return _verifying(url), _verifying(url)
    address, _, query = url.removeprefix("redis+socket://").partition("?")
    options = dict(parse_qsl(query))
    number = options.pop("db", options.pop("virtual_host", "0"))
    return (
        f"unix://{address}?{urlencode(options | {'db': number})}",
        f"redis+socket://{address}?{urlencode(options | {'virtual_host': number})}",
    )


REDIS_URL, CELERY_BROKER_URL = _redis_urls(env.str("REDIS_URL", ""))
CELERY_BROKER_URL = CELERY_BROKER_URL or "memory://"
# Under Celery's own names, a worker would take the messages of another application on the same Redis.
CELERY_TASK_DEFAULT_QUEUE = "benchsite"
CELERY_BROKER_TRANSPORT_OPTIONS = {
    **{f"{name}_key": f"benchsite:{name}" for name in ("unacked", "unacked_index", "unacked_mutex")},
    # With Redis down or frozen, waking a worker must fail fast: the job is safe in the database.
    "socket_timeout": 2,
    "socket_connect_timeout": 2,
    "max_retries": 0,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
# It cancels only tasks that acknowledge late, and these do not. Left unset, it logs a warning.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_WORKER_DISABLE_PREFETCH = True  # a busy worker must leave a message to an idle one
# A process forked from one that has used polars hangs.
CELERY_WORKER_POOL_START_METHOD = "spawn"
# On a busy machine a start may take minutes, and killing the process would only begin it again.
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 900


def _mail_settings(url: str) -> dict[str, Any]:
    """Read EMAIL_URL. `smtps` begins with TLS, except on STARTTLS's ports; django-environ's never does."""
    if (parts := urlsplit(url)).scheme == "smtps" and parts.port not in (25, 587):
        url = parts._replace(scheme="smtp+ssl").geturl()
    return dict(env.email_url_config(url))


SENDS_MAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_MAIL:
    globals().update(_mail_settings(env.str("EMAIL_URL")))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"benchsite@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"


def _networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each.strip()) for each in env.list(name, default=[])]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} takes networks such as 10.1.0.0/16: {error}") from None


WEBHOOK_NETWORKS = _networks("BENCHSITE_WEBHOOK_NETWORKS")
