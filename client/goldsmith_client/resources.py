"""Records that have routes of their own."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import pandas as pd

from goldsmith_client.api import Api
from goldsmith_client.frames import results_frame
from goldsmith_client.records import Record, declared_fields
from goldsmith_client.values import segment


class Resource(Record):
    """Something on the server. Its fields are as they were when it was fetched, or last changed from here."""

    _route: ClassVar[str]
    """Its address under its parent's. `{}` stands for the field that `_key` names."""
    _key: ClassVar[str] = "number"

    def __init__(self, parent: Api, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        self._parent = parent
        self.api = parent.under(self._route.format(segment(data[self._key]) if self._key else ""))
        """The routes under its address."""

    @classmethod
    def _frame(cls, results: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
        return results_frame(results, *declared_fields(cls))

    def refresh(self) -> Self:
        """Fetches its fields anew."""
        return self._updated(self.api.get(""))

    def _updated(self, data: Mapping[str, Any]) -> Self:
        self._load(data)
        return self

    def _title(self) -> str:
        return f"{type(self).__name__} {self._data.get(self._key, '')}".strip()

    def _display(self) -> tuple[str, dict[str, Any], pd.DataFrame | None, list[str]]:
        title, fields, table, remarks = super()._display()
        return title, {name: value for name, value in fields.items() if name != self._key}, table, remarks


class Numbered(Resource):
    """A resource that can be given wherever its number is wanted, as in `rounds=[pilot]`."""

    def __index__(self) -> int:
        return int(self._data[self._key])
