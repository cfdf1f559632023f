"""Checks YAML against a model, and words the mistakes for the person who typed them."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reports.analysis.language.spec import keys_of
from reports.analysis.language.yaml_text import Mapping, Path
from results.formats.problems import InputError, Problem, no_such

Model = TypeVar("Model", bound=BaseModel)

MOST_MISTAKES = 50  # of one block

_EXPECTED = {
    "string_type": "one value",
    "list_type": "a list such as [a, b]",
    "dict_type": "keys and values such as {a: b}",
    "model_type": "keys and values such as {a: b}",
    "int_parsing": "a whole number",
    "float_parsing": "a number",
    "bool_parsing": "true or false",
    "string_pattern_mismatch": "letters, digits, `-`, `_` and `.`",
}


def validated(model: type[Model], mapping: Mapping) -> Model:
    known = keys_of(model)
    if others := [key for key in mapping.data if key in model.model_fields and key not in known]:
        raise InputError(Problem(no_such("key", others[0], known), mapping.line_of((others[0],))))
    try:
        return model.model_validate(mapping.data)
    except ValidationError as error:
        # A value that fits no side of a union is reported once for each; the first will do.
        problems: dict[Path, Problem] = {}
        for detail in error.errors(include_url=False)[:MOST_MISTAKES]:
            path = _written_path(detail["loc"], mapping)
            message = _message(detail, path, model)
            problems.setdefault(path, Problem(message, mapping.line_of(path)))
        raise InputError(*problems.values()) from None


def _written_path(location: Path, mapping: Mapping) -> Path:
    """Return the location without the steps that pydantic adds for unions and shorthands."""
    path: Path = ()
    for step in location:
        if (*path, step) in mapping.lines:
            path = (*path, step)
    return path


def _message(detail: ErrorDetails, path: Path, model: type[BaseModel]) -> str:
    key = ".".join(step for step in path if isinstance(step, str))
    kind, given = detail["type"], detail["input"]
    if kind == "extra_forbidden":
        return no_such("key", str(detail["loc"][-1]), _keys_at(model, detail["loc"][:-1]))
    if kind == "missing":
        return f"{f'`{key}`' if key else 'the block'} needs `{detail['loc'][-1]}`"
    if kind == "literal_error" and isinstance(given, str):
        choices = str(detail["ctx"]["expected"]).replace(" or ", ", ").replace("'", "").split(", ")
        return f"`{key}`: {no_such('choice', given, choices)}"
    if kind == "model_type" and isinstance(given, str) and path[:1] == ("data",):
        return f"`{key}` needs `files`, as in `{{files: [{given}]}}`"
    expected = (
        f"expected {_EXPECTED[kind]}" if kind in _EXPECTED else detail["msg"].removeprefix("Value error, ")
    )
    found = f", not `{given}`" if isinstance(given, str) else ""
    return f"`{key}`: {expected[0].lower()}{expected[1:]}{found}"


def _keys_at(model: type[BaseModel], location: Path) -> list[str]:
    for step in location:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        if isinstance(step, str) and step in fields:
            model = next(_models_in(fields[step].annotation), model)
    return keys_of(model)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
