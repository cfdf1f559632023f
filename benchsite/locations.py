"""Where benchsite's own files are, and where it keeps its data."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

PACKAGE = Path(__file__).resolve().parent


def bundled(name: str) -> Path:
    """Return a folder that the wheel carries inside the package, and a checkout has at its top."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def data_dir() -> Path:
    folder = Path(os.environ.get("BENCHSITE_DATA_DIR") or user_data_path("benchsite")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_in_data_dir() -> str:
    path = data_dir() / "secret-key"
    if not path.exists():
        # Linked into place whole, so that two processes starting at once agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


def embedded_database() -> Path:
    path = data_dir() / "benchsite.sqlite3"
    # Opening and closing a database that SQLite has open would drop its locks.
    if not path.exists():
        path.touch(mode=0o600)
    return path
