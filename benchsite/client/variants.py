"""What `benchsite run` is to run, and in which order."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from typing import Iterator, NamedTuple, Sequence

from benchsite.client.errors import ClientError

PLACEHOLDER = "{}"
_NAME = re.compile(r"(?!.* -)[\w+-](?:[\w .,+@-]{0,58}[\w+-])?")  # a folder's name on any system


class Variant(NamedTuple):
    name: str  # empty for a command that is compared with no other
    command: str | list[str]  # for the shell, or a program and its arguments

    @property
    def text(self) -> str:
        return self.command if isinstance(self.command, str) else joined(self.command)


def variants_of(given: Sequence[str], command: list[str]) -> list[Variant]:
    """Return the variants that were given as NAME=COMMAND, or else the command that followed `--`."""
    if not given:
        if not command:
            raise ClientError("Give a command after `--`, or several with --variant NAME=COMMAND.")
        if command[1:] and "=" not in command[0] and not shutil.which(command[0]):
            raise ClientError(f"`{command[0]}` is not a program that can be run.")
        if "=" in command[0] and command[1:]:
            command = ["env", *command]
        return [Variant("", command if command[1:] or shutil.which(command[0]) else command[0])]
    variants: list[Variant] = []
    for name, _, text in (each.partition("=") for each in given):
        if not _NAME.fullmatch(name) or not text.strip():
            raise ClientError(
                "--variant takes NAME=COMMAND, such as old='./bench --old'. "
                "A name has up to 60 letters, digits, spaces and `_.,+@-`."
            )
        if name.casefold() in (each.name.casefold() for each in variants):
            raise ClientError(f"Two variants are named `{name}`.")
        if command and PLACEHOLDER not in text:
            # It could be meant as a prefix, as more arguments, as a set-up or as a rival.
            raise ClientError(
                f"Put {PLACEHOLDER} where the command after `--` belongs in the variant `{name}`, as in "
                f"{name}='LEVEL=2 {PLACEHOLDER} --fast'. "
                f"To compare that command itself, add --variant base={PLACEHOLDER}."
            )
        shared = joined(command) if command[1:] else "".join(command)
        variants.append(Variant(name, text.replace(PLACEHOLDER, shared) if command else text))
    return variants


def in_turn(variants: Sequence[Variant], repeats: int) -> Iterator[tuple[int, Variant]]:
    """Yield each run's number and variant, as AB BA BA AB, which cancels a steady or a curved drift."""
    for index in range(repeats):
        is_reversed = f"{index:b}".count("1") % 2
        yield from ((index + 1, each) for each in (variants[::-1] if is_reversed else variants))


def joined(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
