"""The folder that `benchsite run` writes, whose names `results.formats.run_files` reads."""

from __future__ import annotations

import hashlib
import json
import platform
import re
import shutil
import signal
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Sequence

from benchsite.client import console
from benchsite.client.children import Runner
from benchsite.client.variants import Variant
from results.formats.masking import masked_fact

WALL_TIMES = "wall-times.csv"
_LETTERS = "bghjkmnpqrtvwxyz"  # which spell no word, number or commit


class RunFolder:
    def __init__(self, parent: Path, variants: Sequence[Variant], facts: dict[str, str]) -> None:
        """Make a new folder. The names of two differ only in a time, as repeats' do, if both ran the same."""
        parent.mkdir(parents=True, exist_ok=True)
        setup = _setup(variants, facts)
        for second in count(int(time.time())):
            self.path = parent / time.strftime(f"%Y-%m-%dT%H%M%SZ-setup={setup}", time.gmtime(second))
            with suppress(FileExistsError):
                self.path.mkdir()
                break
        self._folders = {
            each.name: self.path / f"{place}-config={each.name}" if each.name else self.path
            for place, each in enumerate(variants, 1)
        }
        for each in variants:
            folder = self._folders[each.name]
            folder.mkdir(exist_ok=True)
            own = {**facts, "command": each.text}
            lines = (
                console.plain(f"{name} = {masked_fact(name, text)}") + "\n" for name, text in own.items()
            )
            (folder / "facts.txt").write_text("".join(lines), encoding="utf-8")
            (folder / WALL_TIMES).write_text("run,wall_time (s)\n", encoding="utf-8")

    def add_run(self, runner: Runner, variant: Variant, number: int) -> tuple[str, float, Path] | None:
        """Run it once. Return why it failed, if it did, its seconds and its output; or None if it was cut."""
        stem = self._folders[variant.name] / f"run{number}"
        # Until it has ended, its files have names that never count as results, whatever happens to us.
        out, err = stem.with_suffix(".stdout.cut"), stem.with_suffix(".stderr.cut")
        if not (ending := runner.run(variant.command, out, err)):
            return None
        status, seconds = ending
        failure = _failure(status)
        if failure:  # one file, so that the site has the error too
            with out.open("ab") as whole, err.open("rb") as errors:
                shutil.copyfileobj(errors, whole)
        else:
            with stem.with_name(WALL_TIMES).open("a", encoding="utf-8") as times:
                times.write(f"{number},{seconds:.6f}\n")
        if failure or not err.stat().st_size:
            err.unlink()
        else:
            err.rename(err.with_suffix(""))
        return failure, seconds, out.rename(stem.with_suffix(f".{failure}.failed" if failure else ".stdout"))


def _failure(status: int) -> str:
    with suppress(ValueError):
        return signal.Signals(-status).name
    return f"exit-{status}" if status else ""


def _setup(variants: Sequence[Variant], facts: dict[str, str]) -> str:
    """Return letters that change with the machine, the working folder, the commands and their files."""
    files = []
    for word in re.findall(r"[^\s\"'=;|&<>()]+", " ".join(each.text for each in variants)):
        with suppress(OSError):
            if (path := Path(shutil.which(word) or word)).is_file():
                files.append((path.stat().st_size, path.stat().st_mtime))
    commands = [(each.name, masked_fact("", each.text)) for each in variants]
    place = platform.node(), str(Path.cwd())
    digest = hashlib.sha256(json.dumps([place, facts, commands, files]).encode()).digest()
    return "".join(_LETTERS[byte % 16] for byte in digest[:6])
