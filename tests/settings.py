"""The real settings, kept away from the user's own data."""

import atexit
import os
import secrets
import shutil
import tempfile

os.environ["BENCHSITE_DATA_DIR"] = _scratch = tempfile.mkdtemp(prefix="benchsite-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL", "BENCHSITE_PUBLIC_URL", "BENCHSITE_ALLOWED_HOSTS"):
    os.environ.pop(_name, None)
if _url := os.environ.get("BENCHSITE_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = _url
os.environ["BENCHSITE_LOG_LEVEL"] = "warning"

from benchsite.settings import *  # noqa: E402, F403

if _url:  # scripts/test has migrated it, and each process takes a copy
    DATABASES["default"]["TEST"] = {"TEMPLATE": DATABASES["default"]["NAME"]}  # noqa: F405
SECRET_KEY = secrets.token_urlsafe(50)  # on PostgreSQL it would be read from the database
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file as it starts
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
