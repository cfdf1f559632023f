"""The newest reports that a visitor sees and that match, found without reading the others.

The ORM cannot merge several ranges of indexes in order, so this is SQL. It grants nothing: `Search` loads
what it names through `readable_reports`.
"""

from dataclasses import dataclass
from typing import Any

from django.db import connection

from reports.search import trigrams

# A word that is common fills a page from among these. Only a rarer one goes to the trigram index, which takes
# time for each report that has the word.
READ_FIRST = 200


@dataclass(frozen=True)
class Reach:
    """Whose reports someone sees."""

    own_projects: list[int]  # at their latest revision; the others at the pinned one
    visibilities: list[str]
    grantee: int | None
    project: str = ""  # only this one's
    confined_to: int | None = None  # the same, by a token's limit

    @property
    def own(self) -> str:
        return ", ".join(str(int(each)) for each in self.own_projects) or "0"


class _Sql:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {}

    def value(self, value: Any) -> str:
        name = f"v{len(self.values)}"
        self.values[name] = value
        return f"%({name})s"


def newest(reach: Reach, terms: list[str], tag: str, most: int) -> list[int]:
    """Reports' ids, by the revision seen, newest first. `terms` and `tag` are as a SearchEntry holds them."""
    sql, most = _Sql(), int(most)
    if terms or tag:
        query = _matching(sql, reach, terms, tag, most)
    else:
        query = f"SELECT id, seen FROM ({_visible(sql, reach, most)}) visible"
    with connection.cursor() as cursor:
        cursor.execute(f"{query} ORDER BY seen DESC", sql.values)
        return [report for report, _ in cursor.fetchall()]


def _visible(sql: _Sql, reach: Reach, most: int) -> str:
    """Each part reads one range of an index of Report."""
    parts = [
        "SELECT id, seen, TRUE AS own FROM (SELECT id, latest_id AS seen FROM reports_report report"
        f" WHERE project_id IN ({reach.own}) AND deleted_at IS NULL AND latest_id IS NOT NULL"
        f" ORDER BY latest_id DESC LIMIT {most}) part"
    ]
    ways_in = [f"visibility = {sql.value(each)}" for each in reach.visibilities]
    if reach.grantee:
        # The `||` keeps SQLite from starting with every private report.
        closed = " AND ".join(f"visibility || '' <> {sql.value(each)}" for each in reach.visibilities)
        ways_in.append(f"{_granted(sql, reach)} AND {closed}")
    # Their own are dropped only after the limit, or a project full of public reports would all be read.
    # None is missed by that: each one dropped is in the first part, at a revision that is no older.
    parts += [
        "SELECT id, seen, FALSE FROM (SELECT id, pinned_id AS seen, project_id FROM reports_report report"
        f" WHERE {way} AND {_standing(sql, reach)} AND pinned_id IS NOT NULL"
        f" ORDER BY pinned_id DESC LIMIT {most}) part WHERE project_id NOT IN ({reach.own})"
        for way in ways_in
    ]
    return f"{' UNION ALL '.join(parts)} ORDER BY seen DESC LIMIT {most}"


def _matching(sql: _Sql, reach: Reach, terms: list[str], tag: str, most: int) -> str:
    def matches(own: str) -> str:
        conditions = [
            f"({_holds(sql, 'words', term)} OR {own} AND {_holds(sql, 'name', term)})" for term in terms
        ]
        return " AND ".join([*conditions, *([_holds(sql, "tags", tag)] if tag else [])])

    own = f"report.project_id IN ({reach.own})"
    ways_in = [f"visibility = {sql.value(each)}" for each in reach.visibilities]
    ways_in += [_granted(sql, reach)] if reach.grantee else []
    report_seen = f"""
        SELECT report.id FROM reports_report report
        WHERE report.id = (SELECT report_id FROM reports_revision WHERE id = entry.revision_id)
        AND CASE WHEN {own} THEN latest_id = entry.revision_id AND report.deleted_at IS NULL
            ELSE pinned_id = entry.revision_id AND {_standing(sql, reach)} AND ({" OR ".join(ways_in)}) END
        AND {matches(own)}"""
    index = trigrams.narrowing([*terms, tag])
    return f"""
        WITH recent AS MATERIALIZED ({_visible(sql, reach, READ_FIRST)}),
        near AS MATERIALIZED (
            SELECT id, seen FROM (SELECT * FROM recent ORDER BY seen DESC LIMIT {READ_FIRST}) in_order
            WHERE (SELECT {matches("own")} FROM {trigrams.ENTRIES} entry WHERE entry.revision_id = seen)
            ORDER BY seen DESC LIMIT {most}
        ),
        far AS (
            SELECT ({report_seen}) AS id, entry.revision_id AS seen
            FROM {index.source % tuple(map(sql.value, index.values))}
            AND {index.revision} < (SELECT min(seen) FROM recent) AND ({report_seen}) IS NOT NULL
            ORDER BY {index.revision} DESC
            LIMIT CASE WHEN (SELECT count(*) FROM recent) < {READ_FIRST} THEN 0
                ELSE {most} - (SELECT count(*) FROM near) END
        )
        SELECT id, seen FROM near UNION ALL SELECT id, seen FROM far"""


def _holds(sql: _Sql, column: str, text: str) -> str:
    return f"entry.{column} LIKE {sql.value(trigrams.pattern(text))} ESCAPE '\\'"


def _granted(sql: _Sql, reach: Reach) -> str:
    return f"report.id IN (SELECT report_id FROM reports_grant WHERE user_id = {sql.value(reach.grantee)})"


def _standing(sql: _Sql, reach: Reach) -> str:
    """Neither it nor its project is deleted."""
    projects = "SELECT id FROM accounts_project WHERE deleted_at"
    if reach.project:
        project = f"= ({projects} IS NULL AND slug = {sql.value(reach.project)})"
    else:
        project = f"NOT IN ({projects} IS NOT NULL)"
    confined = f" AND report.project_id = {int(reach.confined_to)}" if reach.confined_to else ""
    return f"report.deleted_at IS NULL AND report.project_id {project}{confined}"
