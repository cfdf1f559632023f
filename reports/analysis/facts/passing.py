"""Facts that differ between any two runs, and so explain nothing: times, ids, and a machine's state."""

import re

from reports.analysis.facts.gathering import Side

FEWEST_FILES = 3  # of a value, for a fact that none of them share to be no accident
_NAME = re.compile(
    r"(?:^|[._ ])(?:date|datetime|timestamp|started|uptime|pid|uuid|guid|bogomips|speeds|load_avg|nonce"
    r"|(?:system|start|end|current|system_start)_time|(?:boot|run|job|thread|machine|session)_id"
    r"|gtid_(?:executed|purged|current_pos|binlog_\w+)|(?:cpu|scaling)_mhz|mhz_per_cpu|rand_seed\d"
    r"|entropy_avail|dentry_state|(?:inode|file|aio|pty)[._](?:nr|state)|ns_last_pid|processes)$"
    r"|^(?:time|job|mem|swap|hugepages_free|kernel\.random\..*|memory\.(?:free|used|shared|buffers|caches|dirty|usedrss))$"
    r"|^(?:innodb|myisam|table_cache|binary_logging)\..*(?:fill|dirty|usage|used|_len|_age|_views|queue|binlogs"
    r"|total_size|unflushed|entries|transaction|_states|o_reads|o_writes|o_flushes)$"  # pt-mysql-summary
)
_TEXT = re.compile(
    r"(?i)\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|^1\d{9}(?:\.\d+)$"
    r"|^(?:/var)?/tmp/\S*$|(?:^|/)(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{12}(?:$|[.-])"  # a container's name
)
_BUILD = re.compile(r"(?i)version|commit|revision|kernel|hash|sha|command")


def is_passing(name: str, sides: list[Side]) -> bool:
    texts = [text for side in sides for text in side.texts.get(name, {}).values()]
    stating = [side for side in sides if name in side.texts]
    never_recurs = all(len(side.texts[name]) == side.counts[name] >= FEWEST_FILES for side in stating)
    return bool(
        _NAME.search(name.lower())
        or (not _BUILD.search(name) and all(map(_TEXT.search, texts)))
        or (never_recurs and len(set(texts)) == len(texts))
    )
