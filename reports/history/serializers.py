"""The JSON of runs and findings."""

from typing import Any

from rest_framework import serializers

from benchsite.web.addresses import absolute
from benchsite.web.api import Fields
from reports.analysis.history.judging import VERDICTS
from reports.analysis.runs import RUN_DIMENSIONS
from reports.history.models import Finding, FindingComment, Note, Run
from results.serializers import DatasetJson


class OrNull(serializers.CharField):
    """A text that is null where it is empty."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return value or None


class PageUrl(serializers.URLField):
    """An object's page. With no request in the context it is under the public URL, if there is one."""

    def __init__(self) -> None:
        super().__init__(source="get_absolute_url", read_only=True, help_text="Its page")

    def to_representation(self, value: str) -> str:
        return absolute(self.context.get("request"), value)


class SeriesJson(Fields):
    series = serializers.IntegerField(help_text="The same in every run")
    dims = serializers.DictField(child=serializers.CharField())
    metric = serializers.CharField()


class ChangeJson(SeriesJson):
    unit = serializers.CharField(allow_null=True)
    testbed = serializers.CharField(allow_null=True)
    before = serializers.FloatField()
    after = serializers.FloatField()
    change = serializers.FloatField(allow_null=True, help_text="`after / before`")
    verdict = serializers.ChoiceField(VERDICTS)
    undone = serializers.BooleanField()


class FindingSerializer(serializers.ModelSerializer[Finding]):
    dataset = serializers.CharField(source="dataset.slug")
    commit = OrNull(help_text="Of the first run at the new level")
    previous_commit = OrNull()
    date = OrNull()
    results = ChangeJson(many=True)
    assignee = serializers.CharField(source="assignee.username", allow_null=True)
    link = OrNull(help_text="To an issue or a fix")
    undone_by = OrNull(help_text="The commit, or else the date, of the first run back at the old level")
    url = PageUrl()

    class Meta:
        model = Finding
        fields = [
            *("id", "dataset", "title", "commit", "previous_commit", "date", "direction", "results"),
            *("state", "assignee", "link", "undone_by", "created_at", "url"),
        ]


class FindingCommentJson(serializers.ModelSerializer[FindingComment]):
    author = serializers.CharField(source="author.username")

    class Meta:
        model = FindingComment
        fields = ["id", "author", "body", "created_at"]


class NoteJson(serializers.ModelSerializer[Note]):
    author = serializers.CharField(source="author.username")

    class Meta:
        model = Note
        fields = ["id", "run", "text", "is_last", "author", "created_at"]


class HistoryJson(DatasetJson):
    main_branch = OrNull(source="history.main_branch", help_text="Null for `main` or `master`")
    repository = OrNull(source="history.repository")

    class Meta(DatasetJson.Meta):
        fields = [*DatasetJson.Meta.fields, "main_branch", "repository"]


class WholeRun(Fields):
    verdict = serializers.ChoiceField(VERDICTS)
    change = serializers.FloatField(allow_null=True)


class FailedRow(Fields):
    dims = serializers.DictField(child=serializers.CharField())
    reason = serializers.CharField()


class ListedRun(serializers.ModelSerializer[Run]):
    id = serializers.CharField(source="slug")
    commit, branch, date, testbed = OrNull(), OrNull(), OrNull(), OrNull()
    main_line = serializers.BooleanField(source="is_main_line")
    whole_run = WholeRun()
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Of its series, by verdict")
    failed = FailedRow(many=True, help_text="What its tool reported as failed, and so has no value")
    url = PageUrl()

    class Meta:
        model = Run
        fields = ["id", *RUN_DIMENSIONS, "main_line", "earlier_runs", "whole_run", "counts", "failed", "url"]


class ResultJson(SeriesJson):
    unit = serializers.CharField(allow_null=True)
    value = serializers.FloatField(help_text="The median of its repeats")
    expected = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="With `high`, what would have been `same`")
    high = serializers.FloatField(allow_null=True)
    change = serializers.FloatField(allow_null=True, help_text="`value / expected`")
    verdict = serializers.ChoiceField(VERDICTS)


class RunJson(ListedRun):
    uploads = serializers.ListField(source="upload_ids", child=serializers.IntegerField())
    results = ResultJson(source="described_results", many=True)
    missing = SeriesJson(source="described_missing", many=True, help_text="What the run before had besides")

    remark = serializers.CharField(
        allow_null=True, help_text="What keeps it from being judged by its history"
    )

    class Meta(ListedRun.Meta):
        fields = [*ListedRun.Meta.fields, "uploads", "results", "missing", "remark"]
