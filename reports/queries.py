"""The query fields that many of a report's pages and endpoints take."""

from functools import partial

from rest_framework import serializers

from benchsite.web.api import Fields

LONGEST_WAIT = 600


RevisionNumber = partial(serializers.IntegerField, min_value=1, max_value=2**31 - 1)


class RevisionQuery(Fields):
    revision = RevisionNumber(default=None, help_text="An earlier revision; for members")


class WaitQuery(Fields):
    wait = serializers.FloatField(
        default=0,
        min_value=0,
        help_text=f"Seconds to hold the reply while computing; at most {LONGEST_WAIT} count",
    )

    def validate_wait(self, seconds: float) -> float:
        return min(seconds, LONGEST_WAIT)


class TableQuery(RevisionQuery, WaitQuery):
    wait = serializers.FloatField(default=30, min_value=0, help_text="Seconds to wait for the table")


class CellsQuery(Fields):
    check = serializers.BooleanField(
        default=False, help_text="The cells that `benchsite check` judges, in place of those that are shown"
    )
