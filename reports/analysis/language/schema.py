"""The JSON Schema of blocks, for editors and linters."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from reports.analysis.language.inheriting import NULL_REMOVES_AN_ENTRY, inheritable
from reports.analysis.language.spec import BLOCK_KINDS, keys_of, listed

# An ordinary YAML reader types `8` and `true`, which benchsite takes as text.
_TEXT = {"type": ["string", "number", "boolean"]}
_NULL = {"type": "null"}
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
    models = [(model, "validation") for model in BLOCK_KINDS.values()]
    references, schema = models_json_schema(models, schema_generator=_WithShorthands)  # type: ignore[arg-type]
    for kind, model in BLOCK_KINDS.items():
        own = schema["$defs"][model.__name__]
        own["properties"] = {key: own["properties"][key] for key in keys_of(model)}
        _allow_removals(own["properties"], kind)
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "A benchsite block",
        "anyOf": list(references.values()),
        **schema,
    }


def _allow_removals(properties: dict[str, Any], kind: str) -> None:
    for key in inheritable(kind).intersection(NULL_REMOVES_AN_ENTRY):
        properties[key]["additionalProperties"] = _or_null(properties[key]["additionalProperties"])
    for key in inheritable(kind):
        properties[key] = _or_null(properties[key])


def _or_null(schema: JsonSchemaValue) -> JsonSchemaValue:
    notes = {name: schema.pop(name) for name in ("title", "description", "default") if name in schema}
    choices = schema["anyOf"] if schema.keys() == {"anyOf"} else [schema]
    return notes | {"anyOf": choices if _NULL in choices else [*choices, _NULL]}
