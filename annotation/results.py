"""The JSON of a result dataclass. `config/result_schema.py` derives its OpenAPI schema from it too.

Each field is a key, and the docstring under a field describes it in the schema.

>>> from dataclasses import dataclass
>>> @dataclass(frozen=True)
... class Score:
...     figures: Inline[dict[str, float]]
...     document_ids: Internal[list[int]]
...     @json_property
...     def documents(self) -> int:
...         return len(self.document_ids)
>>> to_json(Score({"f1": 0.5}, [7, 9]))
{'f1': 0.5, 'documents': 2}
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_type_hints

import msgspec

T = TypeVar("T")

Inline = Annotated[T, "inline"]
"""A dataclass or dict whose keys appear among those of its owner. None adds no keys."""

Internal = Annotated[T, "internal"]
"""A field that is stored and that pages use, but that the JSON leaves out."""

Omittable = Annotated[T, "omittable"]
"""A field whose key is left out when it is None."""

if TYPE_CHECKING:
    json_property = property
else:

    class json_property(property):  # noqa: N801
        """A property that is also a key of the JSON."""


class SinglePage:
    """A base for a result whose `results` all come at once. It adds the keys that every list has."""

    results: Sequence[object]

    @json_property
    def count(self) -> int:
        return len(self.results)

    @json_property
    def next(self) -> str | None:
        """Always null: the list has one page."""
        return None

    @json_property
    def previous(self) -> str | None:
        return None


@dataclass(frozen=True)
class JSONField:
    name: str
    type: Any
    inline: bool
    omittable: bool


@cache
def json_fields(kind: Any) -> list[JSONField]:
    """The fields and properties of a dataclass that its JSON has."""
    declared = get_type_hints(kind, include_extras=True)
    hints = {field.name: declared[field.name] for field in fields(kind)}
    for base in reversed(kind.__mro__):
        for name, member in vars(base).items():
            if isinstance(member, json_property):
                hints[name] = get_type_hints(member.fget, include_extras=True)["return"]
    marks = {name: getattr(hint, "__metadata__", ()) for name, hint in hints.items()}
    return [
        JSONField(name, hint, inline="inline" in marks[name], omittable="omittable" in marks[name])
        for name, hint in hints.items()
        if "internal" not in marks[name]
    ]


def to_json(result: object) -> Any:
    """A result as plain lists and dicts, for a response or for a job's result."""
    # The hook takes subclasses of `str`, such as rendered HTML.
    return msgspec.json.decode(msgspec.json.encode(_without_dataclasses(result), enc_hook=str.__str__))


def json_keys(result: Any) -> dict[str, Any]:
    """The keys of a dataclass's JSON, with their values not yet converted."""
    keys: dict[str, Any] = {}
    for field in json_fields(result.__class__):
        value = getattr(result, field.name)
        if value is None and (field.inline or field.omittable):
            continue
        if field.inline:
            keys |= json_keys(value) if is_dataclass(value) else value
        else:
            keys[field.name] = value
    return keys


def _without_dataclasses(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):  # Most are, and the other checks are slow.
        return value
    if is_dataclass(value):
        value = json_keys(value)
    if isinstance(value, Mapping):
        return {key: _without_dataclasses(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], int | float):
        return value  # A confusion matrix has many numbers.
    if isinstance(value, list | tuple):
        return [_without_dataclasses(item) for item in value]
    return value
