"""The server's answers as objects."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from datetime import datetime
from inspect import get_annotations
from typing import Any

import pandas as pd

from goldsmith_client import display
from goldsmith_client.estimates import Estimate, with_estimates
from goldsmith_client.frames import is_time, results_frame

SENTENCES = ("finding", "sentence")


def declared_fields(kind: type) -> dict[str, Any]:
    """The fields that a class of records annotates, with their types."""
    return {name: hint for name, hint in get_annotations(kind).items() if not name.startswith("_")}


class Record:
    """An answer of the API. Each of its fields is an attribute and an item: `run.model`, `run["model"]`.

    Statistics are `Estimate`s, and times are datetimes. A subclass annotates its main fields, which are the
    ones that it displays. A list that it annotates as a DataFrame becomes one.
    """

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._load(data)

    def _load(self, data: Mapping[str, Any]) -> None:
        self._data = dict(data)
        self._fields: dict[str, Any] = {}
        declared = declared_fields(type(self))
        for name, value in data.items():
            if declared.get(name) is pd.DataFrame:
                self._fields[name] = results_frame(value or [])
            elif is_time(name) and isinstance(value, str):
                self._fields[name] = datetime.fromisoformat(value)
            else:
                self._fields[name] = with_estimates(value)

    def to_dict(self) -> dict[str, Any]:
        """The JSON that the server sent."""
        return deepcopy(self._data)

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_fields", {})
        if name not in fields:
            raise AttributeError(f"{type(self).__name__} has no {name!r}. It has {', '.join(fields)}.")
        return fields[name]

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    __iter__ = None  # Otherwise Python would iterate by asking for the item 0.

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self._fields]

    def _title(self) -> str:
        return "Result" if type(self) is Record else type(self).__name__

    def _table(self) -> pd.DataFrame | None:
        """The table to display."""
        return None

    def _estimates(self) -> dict[str, Estimate]:
        fields = self._fields | (self._fields.get("metrics") or {})
        return {name: value for name, value in fields.items() if isinstance(value, Estimate)}

    def _display(self) -> tuple[str, dict[str, Any], pd.DataFrame | None, list[str]]:
        fields = {
            name: value
            for name in declared_fields(type(self)) or self._fields
            if name not in (*SENTENCES, "notes", "metrics")
            and not isinstance(value := self._fields.get(name), pd.DataFrame)
            and value not in (None, "", [], {})
        }
        notes = [
            note["message"] if isinstance(note, dict) else note for note in self._data.get("notes") or []
        ]
        remarks = [*filter(None, map(self._data.get, SENTENCES)), *notes]
        return self._title(), fields | self._estimates(), self._table(), remarks

    def __repr__(self) -> str:
        return display.as_text(*self._display())

    def _repr_html_(self) -> str:
        return display.as_html(*self._display())


def estimates_frame(estimates: Mapping[str, Estimate], name: str) -> pd.DataFrame:
    """A row for each estimate, under its name."""
    rows = [(one.value, one.low, one.high, one.reason or one.note) for one in estimates.values()]
    frame = pd.DataFrame(rows, pd.Index(list(estimates), name=name), ["value", "low", "high", "note"])
    return frame.astype(dict.fromkeys(["value", "low", "high"], float))
