"""JSON text, for the table reader and the tools alike."""

import json
import re
from typing import Any

from results.formats.problems import InputError, Problem

_ESCAPE = re.compile(
    r"\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(u0000|ud[89a-f][0-9a-f]{2}))", re.IGNORECASE
)


def storable_json(text: str) -> str:
    """Return jSON text without the escapes that stand for NUL or for half a surrogate pair."""
    return _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)


def decode_at(decoder: json.JSONDecoder, text: str, position: int) -> tuple[Any, int]:
    """Return the value that starts at `position`, and where it ends."""
    try:
        return decoder.raw_decode(text, position)
    except json.JSONDecodeError as error:
        message = f"the JSON is broken or cut short: {error.msg.lower()}"
        raise InputError(Problem(message, error.lineno)) from None
    except RecursionError:
        line = text.count("\n", 0, position) + 1
        raise InputError(Problem("the JSON is nested too deeply", line)) from None
