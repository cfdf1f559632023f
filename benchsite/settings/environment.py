"""What the other settings are made from."""

import environ

env = environ.Env()

PUBLIC_URL = env.str("BENCHSITE_PUBLIC_URL", "").rstrip("/")
