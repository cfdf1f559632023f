"""The order in which people count: 9.9 before 9.10, and run2 before run10."""

import re

_PRE_RELEASE = r"[-_.~]?(?:dev|alpha|beta|pre|rc)(?![a-z])"
_PIECES = re.compile(rf"(?P<number>[0-9]+)|(?P<pre>(?<=[0-9]){_PRE_RELEASE})|[^0-9]+")


def natural_key(text: str) -> list[tuple[int, int, str]]:
    key = []
    for piece in _PIECES.finditer(text.casefold()):
        if piece["number"]:
            digits = piece[0].lstrip("0")
            key.append((2, len(digits), digits))
        elif piece["pre"]:
            # 18beta1 comes before 18, whose key ends here.
            key.append((0, "dev" not in piece[0], piece[0].lstrip("-_.~")))
        else:
            key.append((3, 0, piece[0]))
    return [*key, (1, 0, "")]
