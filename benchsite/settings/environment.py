"""What the other settings are made from."""

import os
import re

import environ
from django.core.exceptions import ImproperlyConfigured

env = environ.Env()


def text(name: str, default: str) -> str:
    """Return a variable's value. An empty one is an unset one, as Compose passes those."""
    return os.environ.get(name) or default


def one_of(name: str, *choices: str, default: str = "") -> str:
    """Return a variable's value, which must be among the choices. The first is the usual default."""
    if (value := text(name, default or choices[0]).lower()) not in choices:
        raise ImproperlyConfigured(f"`{value}` is not one of {', '.join(choices)}, which {name} takes.")
    return value


PUBLIC_URL = env.str("BENCHSITE_PUBLIC_URL", "").rstrip("/")
if PUBLIC_URL and not re.fullmatch(r"https?://[^/?#@\s]+", PUBLIC_URL):
    raise ImproperlyConfigured("BENCHSITE_PUBLIC_URL must look like https://HOST, with no path")
