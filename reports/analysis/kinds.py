"""What a dimension's name says of its part in an experiment."""

import re

BUILD = re.compile(
    r"config|kernel|version|build|engine|dbms|variant|branch|commit|release|impl|system|runtime", re.I
)
WORKLOAD = re.compile(
    r"test|bench|workload|name|query|case|operation|^op$|step|scenario|device|family|pkg|package", re.I
)
LOAD = re.compile(r"thread|client|concurren|connection|worker|user", re.I)


def is_work(name: str) -> bool:
    """Return whether it says what work was done, and so must be the same on both sides of a ratio."""
    return bool(LOAD.search(name) or WORKLOAD.fullmatch(name)) and not BUILD.search(name)
