"""Django's settings. All that differs between sites comes from the environment: see docs/settings.md.

Each module here reads the variables of one topic. This one adds what is the same everywhere.
"""

from importlib.metadata import version

from benchsite.locations import bundled
from benchsite.settings.accounts import *
from benchsite.settings.environment import *
from benchsite.settings.limits import *
from benchsite.settings.operation import *
from benchsite.settings.security import *
from benchsite.settings.services import *

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "benchsite.accounts",
    "benchsite.jobs",
    "benchsite.operation",
    "results",
    "reports",
    "reports.comments",
    "reports.downloads",
    "reports.explorer",
    "reports.history",
    "reports.alerts",
    "reports.search",
    "benchsite.invitations",
    "benchsite.signin",
]
MIDDLEWARE = [
    "benchsite.operation.middleware.answer_probes",
    "benchsite.operation.middleware.observe_requests",
    "benchsite.web.middleware.BehindTls",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "benchsite.web.compression.Compression",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "benchsite.web.middleware.NeverStored",
    "benchsite.web.guards.UnusableRequests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "benchsite.web.middleware.SameUser",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "benchsite.web.guards.AnonymousLimits",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "benchsite.web.middleware.RefusalsAsPages",
    "reports.former_names.FollowRenames",
]
ROOT_URLCONF = "benchsite.urls"
APPEND_SLASH = False
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [bundled("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["benchsite.web.address_tags"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [bundled("static")]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step
TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "benchsite.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["benchsite.web.bodies.JsonBody"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "benchsite.web.bodies.NoNegotiation",
    "DEFAULT_SCHEMA_CLASS": "benchsite.web.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "benchsite.web.errors.api_exception_handler",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "benchsite",
    "DESCRIPTION": "Upload benchmark results, publish reports over them, and discuss the numbers.",
    "VERSION": version("benchsite"),
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}
