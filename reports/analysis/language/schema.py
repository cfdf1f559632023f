"""The JSON Schema of `table` and `chart` blocks, for editors and linters."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from reports.analysis.language.spec import ChartBlock, TableBlock, listed

# An ordinary YAML reader types `8` and `true`, which benchsite takes as text.
_TEXT = {"type": ["string", "number", "boolean"]}
_TEXT_OR_NULL = {"type": ["string", "number", "boolean", "null"]}


class _WithShorthands(GenerateJsonSchema):
    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | _TEXT

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        if schema["function"]["function"] is listed:
            return {"anyOf": [full, full["items"]]}
        return {"anyOf": [full, _TEXT_OR_NULL, {"type": "array", "items": _TEXT_OR_NULL}]}


def block_schema() -> dict[str, Any]:
    models = [(TableBlock, "validation"), (ChartBlock, "validation")]
    references, schema = models_json_schema(models, schema_generator=_WithShorthands)  # type: ignore[arg-type]
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "A benchsite block",
        "anyOf": list(references.values()),
        **schema,
    }
