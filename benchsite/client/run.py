"""`benchsite run`."""

from __future__ import annotations

import argparse
import json
import time
from pathlib import Path
from typing import Sequence

from benchsite.client import console
from benchsite.client.children import Runner
from benchsite.client.commands import RUN_LABELS
from benchsite.client.errors import DONE, GATE_FAILED, ClientError, UnreachableError
from benchsite.client.machine import machine_facts
from benchsite.client.names import paths_of
from benchsite.client.parts import INCOMPLETE
from benchsite.client.run_folder import RunFolder
from benchsite.client.server import NOT_THE_SITE, Server
from benchsite.client.upload import begin_summary, run_labels, upload
from benchsite.client.variants import Variant, in_turn, joined, variants_of

BY_SIGNAL = 128  # plus its number, as a shell has it


def run(arguments: argparse.Namespace) -> int:
    variants = variants_of(arguments.variant, arguments.command)
    facts = {**machine_facts(), **_given_facts(arguments)}
    begin_summary(arguments)
    if arguments.target:
        # Now, since a variant may check out other code.
        arguments.options = [*arguments.options, *run_labels([("", None)], arguments)]
        vars(arguments).update(dict.fromkeys(RUN_LABELS), git=False)
        _try_site(arguments)
    elif arguments.options or any(getattr(arguments, name) for name in (*RUN_LABELS, "git", "check")):
        raise ClientError(
            "A folder keeps no labels or read options, and --check needs a site: give PROJECT/DATASET."
        )
    runner = Runner()
    with runner.catching_signals():
        folder = RunFolder(Path(arguments.output), variants, facts)
        good, failed = _run_all(runner, folder, variants, arguments.repeat)
    ran = f"{console.counted(good + failed, 'run')}" + (f", of which {failed} failed," if failed else "")
    console.note(f"{'interrupted; ' if runner.interrupted_by else ''}kept {ran} in {folder.path}")
    status = BY_SIGNAL + runner.interrupted_by if runner.interrupted_by else GATE_FAILED if failed else DONE
    if arguments.target and good + failed:
        arguments.check = arguments.check and not runner.interrupted_by
        arguments.summary = arguments.summary if arguments.check else None
        return max(_upload(folder.path, arguments), status)
    if arguments.json:
        console.say_json({"folder": str(folder.path), "runs": good + failed, "failed": failed})
    elif good and not runner.interrupted_by and variants[1:] and arguments.compare_locally:
        arguments.compare_locally(folder.path)
    else:
        console.say(str(folder.path))
    return status


def _given_facts(arguments: argparse.Namespace) -> dict[str, str]:
    """Take `--fact` out of the read options, since the folder keeps those."""
    given = [text.partition("=") for name, text in arguments.options if name == "fact"]
    arguments.options = [each for each in arguments.options if each[0] != "fact"]
    if not all(name.strip() and text.strip() for name, _, text in given):
        raise ClientError("--fact takes NAME=VALUE.")
    return {name.strip(): text.strip() for name, _, text in given}


def _try_site(arguments: argparse.Namespace) -> None:
    """Offer a file, and never send it. That tries the site, the token and the options, and stores nothing."""
    _, dataset = paths_of(arguments.target, "dataset")
    query = [*arguments.options, ("batch", "run"), ("commit", "1")]
    offer = json.dumps({"files": [{"name": "run1.stdout", "size": 1}]}).encode()
    reply = Server.from_environment(arguments.retries).call("POST", f"{dataset}/uploads", query, offer)
    if reply.status != INCOMPLETE:
        raise UnreachableError(NOT_THE_SITE)


def _run_all(runner: Runner, folder: RunFolder, variants: Sequence[Variant], repeats: int) -> tuple[int, int]:
    """Return how many runs ended well, and how many failed. Nothing is printed while one runs."""
    good = failed = 0
    total, started = repeats * len(variants), time.monotonic()
    for done, (number, variant) in enumerate(in_turn(variants, repeats)):
        name = f"{variant.name} run {number}".strip()
        left = f", about {(time.monotonic() - started) / done * (total - done):,.0f} s left" if done else ""
        console.progress_bar(f"{name}{left}", done, total)
        if runner.interrupted_by or not (ending := folder.add_run(runner, variant, number)):
            break
        failure, seconds, output = ending
        said = f", failed: see {output}" if failure else ""
        console.note(f"[{done + 1}/{total}] {name}: {seconds:.3f} s{said}")
        good, failed = good + (not failure), failed + bool(failure)
    return good, failed


def _upload(folder: Path, arguments: argparse.Namespace) -> int:
    arguments.paths = [str(folder)]
    try:
        return upload(arguments)
    except (ClientError, OSError, KeyboardInterrupt):
        flags = [f"--{name}={text}" for name, text in arguments.options]
        again = joined(["benchsite", "upload", arguments.target, str(folder), *flags])
        console.note(f"nothing is lost; to send the runs again: {again}")
        raise
