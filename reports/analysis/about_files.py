"""The line in which an overview says how it understood the files. It names some, so it is for members."""

import re

CORRECT = "Correct this"  # the link that ends it
_LINE = re.compile(rf"^(.*?) ?\[{CORRECT}\]\(\S+\)$", re.MULTILINE)


def for_outsiders(source: str) -> str:
    """Return an overview's text with another paragraph in its place, so that the rest keep their numbers."""
    return _LINE.sub("Members see here how the files were understood.", source)


def without_link(source: str) -> str:
    """Return it for use away from the overview's page, where the link would lead nowhere."""
    return _LINE.sub(r"\1", source)
