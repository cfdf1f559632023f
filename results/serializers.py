"""The JSON of datasets and uploads."""

from rest_framework import serializers

from benchsite.web.api import LARGEST_ID, Fields
from benchsite.web.schema import ProblemPlace
from results.models import Dataset, Upload


class BatchQuery(Fields):
    batch = serializers.CharField(
        default="",
        max_length=200,
        help_text="A name of your choice. The batch is unseen until `commit`, or a report's PUT, names it.",
    )


class KeptUploads(Fields):
    uploads = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID))
    attachments = serializers.ListField(
        child=serializers.CharField(max_length=64), default=list, help_text="The sha256 of each"
    )


class MissingFiles(Fields):
    missing = serializers.ListField(child=serializers.CharField(), help_text="Their names")
    part_bytes = serializers.IntegerField(help_text="How much to send in one request")


class MetricJson(Fields):
    name = serializers.CharField()
    unit = serializers.CharField(allow_null=True)
    better = serializers.ChoiceField(["higher", "lower", "none"])
    undirected = serializers.BooleanField(
        required=False, help_text="A user or a reader said `none`; otherwise `none` means unknown"
    )


class DatasetJson(serializers.ModelSerializer[Dataset]):
    dimensions = serializers.ListField(source="shape.dimensions", child=serializers.CharField())
    repeats = serializers.ListField(source="shape.repeats", child=serializers.CharField())
    notes = serializers.ListField(source="shape.notes", child=serializers.CharField())
    metrics = MetricJson(source="shape.metrics", many=True)

    class Meta:
        model = Dataset
        fields = ["slug", "dimensions", "repeats", "metrics", "notes", "updated_at"]


class UploadJson(serializers.ModelSerializer[Upload]):
    rows = serializers.IntegerField(source="row_count")
    labels = serializers.DictField(child=serializers.CharField())
    facts = serializers.DictField(child=serializers.CharField(), help_text="Without those of side files")
    warnings = ProblemPlace(many=True)
    excluded = serializers.BooleanField(source="excluded_because")
    reason = serializers.CharField(source="excluded_because", allow_blank=True)

    class Meta:
        model = Upload
        fields = [
            "id",
            "name",
            "sha256",
            "size",
            "rows",
            "is_partial",
            "labels",
            "facts",
            "format",
            "options",
            "warnings",
            "excluded",
            "reason",
            "created_at",
        ]


class UploadReply(Fields):
    id = serializers.IntegerField(allow_null=True, help_text="The upload, or the first; null in a batch")
    name = serializers.CharField()
    sha256 = serializers.CharField()
    format = serializers.CharField()
    rows = serializers.IntegerField()
    dimensions = serializers.ListField(child=serializers.CharField())
    repeat = serializers.CharField(allow_null=True, help_text="The dimension that only numbers repeats")
    metrics = MetricJson(many=True)
    notes = serializers.ListField(child=serializers.CharField())
    warnings = ProblemPlace(many=True)
    skipped = ProblemPlace(many=True, help_text="Files of a folder that hold no results")
    replaced = serializers.ListField(
        child=serializers.IntegerField(), help_text="Ids of the uploads replaced"
    )
    uploads = UploadJson(many=True)
    report_url = serializers.URLField(allow_null=True, help_text="The dataset's overview; null in a batch")
    visible_in = serializers.ListField(
        child=serializers.URLField(), help_text="Reports that now show this data to non-members"
    )
