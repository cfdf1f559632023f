"""The order in which people count: 9.9 before 9.10, and run2 before run10."""

import re

_STAGES = ("dev", "nightly", "canary", "ea", "alpha", "beta", "milestone", "pre", "preview", "rc", "snapshot")
_PRE_RELEASE = rf"[-_.~]?(?P<stage>{'|'.join(_STAGES)})(?![a-z])"
_PIECES = re.compile(rf"(?P<number>[0-9]+)|(?<=[0-9]){_PRE_RELEASE}|[^0-9]+")
# Python's `2.0b1` and Maven's `5.0-M1`. With no number, as in `1.1.1b`, a letter comes after the release.
_SHORT = re.compile(r"([0-9]\.[0-9]{1,9})(?:\.?([ab])|[-.](m))(?=[0-9]{1,3}(?![0-9a-z]))")
_SPELLED = {"a": "alpha", "b": "beta", "m": "milestone"}


def natural_key(text: str) -> list[tuple[int, int, str]]:
    key = []
    spelled = _SHORT.sub(lambda found: found[1] + _SPELLED[found[2] or found[3]], text.casefold())
    for piece in _PIECES.finditer(spelled):
        if piece["number"]:
            digits = piece[0].lstrip("0")
            key.append((2, len(digits), digits))
        elif piece["stage"]:
            # 18beta1 comes before 18, whose key ends here.
            key.append((0, _STAGES.index(piece["stage"]), ""))
        else:
            key.append((3, 0, piece[0]))
    return [*key, (1, 0, "")]
