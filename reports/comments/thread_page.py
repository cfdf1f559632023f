"""Which threads and comments a page is sent: a screenful, and whatever more its reader has asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from reports.comments.outline import Outline, OutlinedThread

COMMENTS_AT_FIRST = 12  # threads are added until they have as many
COMMENTS_OF_A_THREAD = 10  # its first, and its newest
LEAST_MORE = 20


@dataclass(frozen=True)
class SentThread:
    thread: OutlinedThread
    comments: list[int]

    @property
    def left_out(self) -> int:
        return len(self.thread.comments) - len(self.comments)


@dataclass(frozen=True)
class ThreadPage:
    """The threads to send.

    `asked` may hold `threads=N` from the top, `position-KEY=N` from there, and `thread-ID=N` comments.
    """

    outline: Outline
    asked: Mapping[str, str]

    def leading(self) -> int:
        """Return how many threads from the top are sent."""
        return len(self._run(0, "threads"))

    def sent(self) -> list[SentThread]:
        threads = self.outline.threads
        wanted = set(self._run(0, "threads"))
        if any(name.startswith(("position-", "thread-")) for name in self.asked):
            for index, thread in enumerate(threads):
                if f"thread-{thread.id}" in self.asked:
                    wanted.add(index)
                is_first_there = index == 0 or threads[index - 1].position != thread.position
                if is_first_there and f"position-{thread.position}" in self.asked:
                    wanted.update(self._run(index, f"position-{thread.position}"))
        return [self._of(threads[index]) for index in sorted(wanted)]

    def more(self, name: str, shown: int) -> dict[str, str]:
        """Return the link to more. The whole page is sent again each time, so it grows by half at least."""
        count = str(shown + max(LEAST_MORE, shown // 2))
        return {"name": name, "count": count, "query": urlencode({**self.asked, name: count})}

    def _run(self, start: int, name: str) -> range:
        threads, end, comments = self.outline.threads, start, 0
        while end < len(threads) and comments < COMMENTS_AT_FIRST:
            comments += min(len(threads[end].comments), COMMENTS_OF_A_THREAD)
            end += 1
        return range(start, min(max(end, start + self._count(name)), len(threads)))

    def _of(self, thread: OutlinedThread) -> SentThread:
        most, comments = max(self._count(f"thread-{thread.id}"), COMMENTS_OF_A_THREAD), thread.comments
        return SentThread(thread, comments if len(comments) <= most else [comments[0], *comments[1 - most :]])

    def _count(self, name: str) -> int:
        text = self.asked.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 10 else 0
