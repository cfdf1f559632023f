"""The facts of each value of a dimension, from its files."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from results.formats.facts.owners import Names
from results.formats.folders.kinds import masked_name
from results.formats.rows import Facts

FEW_FACTS, DUMPED_FACTS = 10, 150
Rank = tuple[bool, int, bool, bool]
_SWITCHES = {"true": "1", "yes": "1", "on": "1", "false": "0", "no": "0", "off": "0"}
_SIZE = re.compile(r"(?:(\d{1,15})×)?(\d{1,15})([kmgt])i?b?")


@dataclass
class Side:
    """The files of one value."""

    sources: dict[Facts, None] = field(default_factory=dict)
    texts: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))  # by meaning
    counts: Counter[str] = field(default_factory=Counter)  # of the files that state each

    def add(self, sources: Sequence[Facts]) -> None:
        """Add a file's facts. Where sources of one rank disagree, all their texts count."""
        found: dict[str, tuple[Rank, list[str]]] = {}
        for source in sorted(sources, key=_rank):
            rank = _rank(source)
            for name, text in source.texts.items():
                if name in found and found[name][0] == rank:
                    found[name][1].append(text)
                else:
                    found[name] = rank, [text]
        self.sources.update(dict.fromkeys(sources))
        self.counts.update(found.keys())
        for name, (_, texts) in found.items():
            for text in texts:
                self.texts[name].setdefault(_meaning(text), text)

    def would_state(self, source: Facts) -> bool:
        """Return whether it has a list like that one, so that a fact which it lacks was not set."""
        known = sum(name in self.texts for name in source.texts)
        return len(source.texts) < FEW_FACTS or known * 3 >= len(source.texts)


def sides(
    facts: Sequence[Sequence[Facts]], files: Sequence[Sequence[int]], values: Sequence[str]
) -> list[Side]:
    """Return each value's side. `facts` are each file's, and `files` has the indexes of each value's."""
    codes = defaultdict[int, list[int]](list)
    for code, own in enumerate(files):
        for index in own:
            codes[index].append(code)
    found, seen = [Side() for _ in values], set()
    for index, own in codes.items():
        sources = tuple(facts[index])
        owners = _owners(sources, [values[code] for code in own]) if len(own) > 1 else {}
        for place, code in enumerate(own):
            kept = [each for each in sources if place in owners.get(each, [place])]
            # Thousands of files may share a long list, which is read once.
            key = code, *(each if each.file else frozenset(each.texts) for each in kept)
            found[code].add([each for each in kept if not (each.file and key in seen)])
            seen.add(key)
    return found


def _rank(source: Facts) -> Rank:
    """Put a file's own first, then a deeper folder's, a server's dump, and what ALTER SYSTEM wrote."""
    return not source.file, source.file.count("/"), len(source.texts) >= DUMPED_FACTS, ".auto." in source.file


def _owners(sources: Sequence[Facts], values: list[str]) -> dict[Facts, set[int]]:
    """Share out a file's side files among its values, if several are named after some, as `on.cnf` is."""
    side_files = [each for each in sources if each.file]
    if len(side_files) < 2:
        return {}
    names = Names(values)
    shared = set.intersection(*({*each.file.split("/")[:-1]} for each in side_files))
    own_parts = ("/".join(part for part in each.file.split("/") if part not in shared) for each in side_files)
    owners = dict(zip(side_files, map(names.mentioned_in, own_parts), strict=True))
    named = {each: found for each, found in owners.items() if found is not None}
    if len(set(map(frozenset, named.values()))) < 2:
        return {}
    kinds = {masked_name(each.file) for each in named}
    return {each: set() for each in side_files if masked_name(each.file) in kinds} | named


def _meaning(text: str) -> str:
    """Return what `ON` and `1` have in common, or `128M` and `134217728`."""
    text = re.sub(r"^(\d+)\.0{2,}$", r"\1", text.casefold().replace(" ", ""))
    if size := _SIZE.fullmatch(text):
        return str(int(size[1] or 1) * int(size[2]) * 1024 ** " kmgt".index(size[3]))
    return _SWITCHES.get(text, text)
