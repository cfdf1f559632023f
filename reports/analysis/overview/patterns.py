"""Writes the patterns of `paths` and `split` for some names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from posixpath import commonprefix

from reports.analysis.data import METRIC
from reports.analysis.overview.alignment import Piece, aligned, varies
from reports.analysis.overview.parts import name_by_look
from reports.analysis.repeats import file_names
from results.formats.name_patterns import LEAVE_OUT, NamePatterns, literal
from results.formats.rows import name_key
from results.formats.values.name_kinds import Kind, name_kind

UNKNOWN = "part"  # starts the name of a part until its place in the design is known
MOST_PATTERNS = 4
_GLUED_BEFORE = re.compile(r"[^\W\d_]+$")
_UNIT = re.compile(r"(?:[KMGT]i?B?|B|[mun]?s)(?![a-z])", re.IGNORECASE)
Known = Callable[
    [Sequence[str], Piece], str | None
]  # the name of a dimension that has these values; "*" if it implies them


def over_paths(
    names: Sequence[str], known: Known, taken: Collection[str], lost: Sequence[str] = ()
) -> list[str]:
    """Return patterns that tell these files apart. Repeats are `{run}`, or `*` where that name is taken.

    `lost` are the names of runs that left no results, and so fill gaps in the counts.
    """
    groups = file_names.patterns([*names, *lost])
    found = _lined_up(names, groups, known, taken)
    # A few names of another form, say without the time, must not hide the parts of the many.
    forms = [re.sub(r"[^\W_]|(?<=\d)\.(?=\d)", "", name.rpartition("/")[2]) for name in names]
    [(usual, count)] = Counter(forms).most_common(1)
    if len(names) > count > 0.7 * len(names):
        many = [name for name, form in zip(names, forms, strict=True) if form == usual]
        few = sorted({*names} - {*many})
        own = NamePatterns("paths", first := _lined_up(many, groups, known, taken))
        if len(own.names) > len(NamePatterns("paths", found).names) and not any(map(own.covers, few)):
            return [*first, *others] if (others := like(few, [*many, *few], [*first, *found])) else found
    return found


def _lined_up(
    names: Sequence[str], groups: Mapping[str, str], known: Known, taken: Collection[str]
) -> list[str]:
    root = commonprefix([name.split("/")[:-1] for name in names])
    paths = [name.split("/")[len(root) :] for name in names]
    namer = _Namer(names, groups, known, taken)
    depths = sorted({len(path) for path in paths}, reverse=True)
    if len(depths) == 1:
        return ["/".join(namer.pattern(list(level)) for level in zip(*paths, strict=True))]
    # Levels that the deep and the shallow paths end in alike are parts; of those above, one may be enough.
    shallow, deep = ([path for path in paths if len(path) == depth] for depth in (depths[-1], depths[0]))
    count = 1
    while count < depths[-1] - 1 and {path[-count - 1] for path in shallow} & {
        path[-count - 1] for path in deep
    }:
        count += 1
    folder = f"{{{namer.fresh(name_by_look({path[0] for path in paths}, '', '') or UNKNOWN)}}}/"
    ending = "/".join(namer.pattern([path[at] for path in paths]) for at in range(-count, 0))
    top, above = literal("/" + "".join(f"{each}/" for each in root)), {tuple(path[:-count]) for path in paths}
    if depths[-1] > count and len({path[0] for path in above}) == len(above):
        return [f"{top}{folder}**/{ending}"]
    return [top + folder * (depth - count) + ending for depth in depths]


def over_values(values: Sequence[str], taken: Collection[str]) -> str | None:
    """Return a pattern that cuts most of these values into several parts, if they hold a design."""
    [(depth, _)] = Counter(value.count("/") for value in values).most_common(1)
    for tried in (values, [value for value in values if value.count("/") == depth]):
        if 3 < len(tried) > len(values) / 2 and sum(map(varies, aligned(tried))) > 1:
            return _Namer([], {}, lambda *_: None, taken).pattern(list(tried), over_paths=False)
    return None


def like(names: Sequence[str], others: Sequence[str], their_patterns: Sequence[str]) -> list[str]:
    """Return patterns for files that are named after the runs of others."""
    parts = defaultdict[str, set[str]](set)
    for own in map(NamePatterns("paths", their_patterns).parts, others):
        for part, value in (own or {}).items():
            parts[part].add(value)
    root = "".join(f"{folder}/" for folder in commonprefix([n.split("/")[:-1] for n in [*others, *names]]))
    finders = {
        part: re.compile("|".join(map(_whole, sorted(values, key=len, reverse=True))))
        for part, values in parts.items()
    }
    found = []
    for name in names:
        pattern, rest = "", name.removeprefix(root)
        for part, finder in finders.items():
            if match := finder.search(rest):
                pattern, rest = f"{pattern}{literal(rest[: match.start()])}{{{part}}}", rest[match.end() :]
        found.append(pattern and pattern + literal(rest))
    patterns = sorted(set(found), key=lambda each: (-len(each), each))
    if "" in patterns or len(patterns) > MOST_PATTERNS:
        return []
    read = map(NamePatterns("paths", patterns).parts, names)
    return patterns if all(own and all(own[key] in parts[key] for key in own) for own in read) else []


def covering(names: Sequence[str], avoided: Sequence[str]) -> list[str]:
    """Return a few patterns that match all of the names, and none of those to be avoided."""
    shared = Counter(pattern for name in names for pattern in set(_likenesses(name)))
    is_safe: dict[str, bool] = {}
    found = []
    for name in names:
        for pattern in sorted(
            _likenesses(name), key=lambda each: (-shared[each], shared[each] == 1 and "*" in each)
        ):
            if pattern not in is_safe and (shared[pattern] > 1 or len(names) < 50):
                is_safe[pattern] = not any(map(NamePatterns("paths", [pattern]).covers, avoided))
            if is_safe.get(pattern):
                found.append(pattern)
                break
        else:
            found.append(literal(f"/{name}"))
    return list(dict.fromkeys(found))


def leaving_out(patterns: Iterable[str]) -> list[str]:
    return [LEAVE_OUT + pattern for pattern in patterns]


def _likenesses(name: str) -> Iterator[str]:
    *folders, own = map(literal, name.split("/"))
    yield own
    for dot in re.finditer(r"(?<=\w)[-._](?=\w)", own):
        yield f"{own[: dot.end()]}*"
        yield f"*{own[dot.start() :]}"
    yield from (f"{folder}/**" for folder in folders)


def _whole(value: str) -> str:
    start, end = (r"\d" if each.isdigit() else r"[A-Za-z]" for each in (value[0], value[-1]))
    return rf"(?<!{start}){re.escape(value)}(?!{end})"


class _Namer:
    def __init__(
        self, names: Sequence[str], groups: Mapping[str, str], known: Known, taken: Collection[str]
    ) -> None:
        self._groups = [groups[name] for name in names]  # repeats share one
        self._names, self._known, self._taken = names, known, {METRIC, *map(name_key, taken)}
        self._earlier: list[Piece] = []

    def fresh(self, name: str) -> str:
        names = (name if number == 1 else f"{name}_{number}" for number in count(1))
        self._taken.add(name := next(each for each in names if name_key(each) not in self._taken))
        return name

    def pattern(self, texts: Piece, *, over_paths: bool = True) -> str:
        pieces = aligned(texts)
        if len(pieces) == 1:
            return literal(texts[0])
        before, written = pieces[0][0], list[str]()
        for part, following in zip(pieces[1::2], pieces[2::2], strict=True):
            after = following[0]
            name = name_by_look(set(part), before, after)
            if all(text[0].isdigit() for text in part):
                # `pg15` and `4k` say more than the bare numbers, but two parts must not touch.
                glued = _GLUED_BEFORE.search(before) if name in (None, "version") else None
                unit = _UNIT.match(after) if all(text[-1].isdigit() for text in part) else None
                start = glued[0] if glued and not (written and glued[0] == before) else ""
                end = unit[0] if unit and (unit[0] != after or following is pieces[-1]) else ""
                part = [start + text + end for text in part]
                before, after = before.removesuffix(start), after.removeprefix(end)
            lead = literal(before)
            if not over_paths and (last := _last_words(part)):
                part, lead = last, "*." if not written else f"{lead}*."
            is_long = bool(after) and any(after in text and not _is_number(text) for text in part)
            name = self._name(part, name)
            written.append(lead + ("*" if name == "*" else f"{{{name}{'+' * is_long}}}"))
            before = after
        return "".join(written) + literal(before)

    def _name(self, part: Piece, by_look: str | None) -> str:
        if known := self._known(self._names, part):
            return known
        if any(_are_one(part, other) for other in self._earlier):
            return "*"
        self._earlier.append(part)
        if self._groups and self._numbers_repeats(part):
            if by_look == "date" and len(set(self._groups)) == 1 and max(map(len, part)) <= len("2026-01-01"):
                return self.fresh(by_look)  # with nothing else to compare, days are what the folder is about
            return self.fresh("run") if "run" not in self._taken and all(map(str.isdigit, part)) else "*"
        is_free = by_look and name_kind(by_look) is not Kind.REPEAT
        return self.fresh(by_look if by_look and is_free else UNKNOWN)

    def _numbers_repeats(self, part: Piece) -> bool:
        """Return whether the part varies among repeats, and is a count or a time in every name."""
        are_counts = all(file_names.ANY in group for group in self._groups)
        return (
            are_counts
            and len(set(zip(self._groups, part, strict=True))) > len(set(self._groups))
            and (len({re.sub(r"\d+", "0", text) for text in part}) == 1)
        )


def _last_words(values: Piece) -> Piece:
    """Return the values without their packages, if all have one and none needs it."""
    last = [value.rpartition(".")[2] for value in values]
    is_enough = len(set(last)) == len(set(values)) and all(text[:1].isalpha() for text in last)
    return last if is_enough and all("." in value for value in values) else []


def _is_number(text: str) -> bool:
    return text.replace(".", "").isdigit()


def _are_one(part: Piece, other: Piece) -> bool:
    return len(set(part)) == len(set(other)) == len(set(zip(part, other, strict=True)))
