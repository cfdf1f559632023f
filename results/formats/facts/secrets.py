"""Makes facts fit to be stored and shown."""

from collections.abc import Mapping

from results.formats.masking import masked_fact
from results.formats.text import storable

LONGEST_NAME, LONGEST_TEXT = 200, 5000


def without_secrets(facts: Mapping[str, str]) -> dict[str, str]:
    return {
        storable(name[:LONGEST_NAME]): masked_fact(name[-LONGEST_NAME:], storable(text[:LONGEST_TEXT]))
        for name, text in facts.items()
    }
