"""The client as one file that any Python 3.8 or newer runs."""

import io
import zipfile
from functools import cache
from importlib.resources import files

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

MAIN = b"from benchsite.client.commands import main\n\nraise SystemExit(main())\n"
SHARED = ("globs.py", "masking.py", "option_names.py", "summaries.py")  # need only the standard library


@login_not_required
@require_safe
def download(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="benchsite.pyz"'}
    return HttpResponse(zipapp(), content_type="application/zip", headers=headers)


@cache
def zipapp() -> bytes:
    """Pack the client. The same code gives the same bytes, so that a recipe can pin its checksum."""
    members = {
        "__main__.py": MAIN,
        **{f"{package}/__init__.py": b"" for package in ("benchsite", "results", "results/formats")},
        **{f"results/formats/{name}": (files("results.formats") / name).read_bytes() for name in SHARED},
        **{
            f"benchsite/client/{module.name}": module.read_bytes()
            for module in files("benchsite.client").iterdir()
            if module.name.endswith(".py")
        },
    }
    buffer = io.BytesIO()
    buffer.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(members):
            archive.writestr(zipfile.ZipInfo(name), members[name])
    return buffer.getvalue()
