"""Names a part of some names by the words beside it, or by what its values look like."""

import re
from collections.abc import Collection

from results.formats.values.name_kinds import Kind, name_kind

DATE = r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_ ]?T?[0-2]\d(?:[-_:.]?[0-5]\d){1,2}Z?)?(?!\d)"
_NUMBER = re.compile(r"\d+(?:\.\d+)?[A-Za-z]{0,3}")
_LOOKS = {
    "date": re.compile(DATE),
    "size": re.compile(r"\d+(?:\.\d+)?(?:[KMGT]i?B?|B)?", re.IGNORECASE),
    "version": re.compile(r"(?:[A-Za-z]*-?\d+(?:\.\d+)+|v\d+)(?:[-+_~]?[A-Za-z0-9][-+_~.\w]*)?"),
    "commit": re.compile(r"[0-9a-f]{7,40}"),
}
_SHORT_FOR = dict.fromkeys(["t", "th", "thr", "thd", "thread"], "threads") | {"c": "clients", "np": "procs"}
_WORD_BEFORE = re.compile(r"(?:^|[^A-Za-z])([A-Za-z]+)([-_.= ]?)$")
_KEY_BEFORE = re.compile(r"([^\W\d_]\w*)=$")
_WORD_AFTER = re.compile(r"([-_. ]?)([A-Za-z]+)")
_NAMING = (Kind.COUNT, Kind.EITHER, Kind.REPEAT)


def name_by_look(values: Collection[str], before: str, after: str) -> str | None:
    """Return the name of a part that stands between these texts, if anything says what it is."""
    if key := _KEY_BEFORE.search(before):
        return key[1].lower()
    word, gap = found.groups() if (found := _WORD_BEFORE.search(before[-40:])) else ("", "")
    next_gap, next_word = found.groups() if (found := _WORD_AFTER.match(after)) else ("", "")
    look = next((name for name, look in _LOOKS.items() if all(map(look.fullmatch, values))), None)
    are_whole = all(value.isdigit() for value in values)
    if look == "date":
        return look
    if all(map(_NUMBER.fullmatch, values)):
        # A word that touches the number comes first, as in `size_16threads`.
        for text, apart in sorted(
            [(word.lower(), gap), (next_word.lower(), next_gap)], key=lambda x: bool(x[1])
        ):
            if not apart and text in _SHORT_FOR and are_whole:
                return _SHORT_FOR[text]
            if name_kind(text) in _NAMING and text != "time":
                return _SHORT_FOR.get(text, text)
    if look != "size":
        return look
    has_unit = next_word and not next_gap and _LOOKS["size"].fullmatch(f"1{next_word}")
    if has_unit or any(value[-1].isalpha() for value in values):
        return word.lower() if len(word) > 2 and not gap else look
    is_dotted = all("." in value and not value.startswith("0.") for value in values)
    # A sweep spans a factor of two at least, and releases such as 13 and 18 do not.
    numbers = (
        [int(value) for value in values]
        if are_whole and (gap or not word) and max(map(len, values)) < 5
        else [0]
    )
    is_dotted |= 4 < min(numbers) < max(numbers) < 2 * min(numbers)
    return "version" if is_dotted or (word == "v" and not gap) else None
