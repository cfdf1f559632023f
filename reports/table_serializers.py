"""The JSON of a table, for the API's schema. render/table/cells_json.py writes it."""

from rest_framework import serializers

from benchsite.web.api import Fields
from results.serializers import MetricJson


class CellJson(Fields):
    kind = serializers.ChoiceField(["value", "ratio", "difference", "share", "summary"])
    dims = serializers.DictField(child=serializers.CharField(allow_null=True))
    metric = serializers.CharField(allow_null=True)
    value = serializers.FloatField(
        allow_null=True, help_text="Unrounded; for a ratio always `of / to`, and for a difference `of - to`"
    )
    n = serializers.IntegerField(
        help_text="Repeats; of a ratio, the fewer side's; of a summary, the rows used"
    )
    processes = serializers.IntegerField(
        required=False, help_text="Where repeats shared processes: how many; of a ratio, the fewer side's"
    )
    margin = serializers.FloatField(required=False, help_text="Of a value: the `±` that its files state")
    text = serializers.CharField(
        required=False, help_text="Of a `facts` block: the fact, in place of `value`"
    )
    note = serializers.CharField(allow_null=True)
    flags = serializers.ListField(child=serializers.CharField())
    of, to, pair, stat = (serializers.CharField(required=False, allow_null=True) for _ in range(4))
    low, high, p, q, change = (serializers.FloatField(required=False, allow_null=True) for _ in range(5))
    of_value, to_value = (
        serializers.FloatField(required=False, allow_null=True, help_text="With `check`: a ratio's side")
        for _ in range(2)
    )
    failures = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="With `check`: failed conditions and runs"
    )
    total = serializers.IntegerField(required=False, help_text="A summary's rows, used or not")
    direction = serializers.ChoiceField(["better", "worse"], required=False, allow_null=True)
    verdict = serializers.ChoiceField(
        ["single-run", "changed", "equivalent", "inconclusive", "constant"], required=False, allow_null=True
    )


class TableJson(Fields):
    id = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    metrics = MetricJson(many=True)
    cautions = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Why its ratios may mislead"
    )
    checks = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="With `check`: the block's conditions"
    )
    unjudged = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="With `check`: why it cannot pass"
    )
    cells = CellJson(many=True)
    warnings = serializers.ListField(child=serializers.CharField())
