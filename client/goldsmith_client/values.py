"""Python's, numpy's and pandas' values as JSON's."""

import math
from collections.abc import Iterator, Mapping, Set, ValuesView
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any, SupportsIndex, TypeAlias
from urllib.parse import quote
from uuid import UUID

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

Number: TypeAlias = SupportsIndex
"""A round, gold version, split, revision or run: the object, or its number."""

LISTS = (list, tuple, range, Iterator, ValuesView, np.ndarray, pd.Series, pd.Index, ExtensionArray)


def plain(value: Any) -> Any:
    """The value as `json` can write it. Whatever pandas counts as missing is None.

    >>> plain([np.int64(7), np.float32(0.1), np.nan, {"b", "a"}, np.array([]), date(2024, 5, 1)])
    [7, 0.1, None, ['a', 'b'], [], '2024-05-01']
    """
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, str | int):
        return value
    if isinstance(value, float | np.floating):
        # By way of its digits, a 32-bit 0.1 doesn't become 0.10000000149.
        return None if math.isnan(value) else float(value if isinstance(value, float) else str(value))
    if isinstance(value, np.datetime64):
        return plain(pd.Timestamp(value))
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        return plain(value.item())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, LISTS):
        return [plain(item) for item in value]
    if isinstance(value, Set):
        return sorted(map(plain, value), key=str)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal | UUID | timedelta | pd.Period | pd.Interval):
        return str(value)
    if isinstance(value, SupportsIndex):
        return value.__index__()
    raise TypeError(f"Goldsmith can't take a value of the type {type(value).__name__}.")


def listed(values: Any) -> list[Any] | None:
    """A list, also where just one name or number was given."""
    values = plain(values)
    return values if values is None or isinstance(values, list) else [values]


def segment(name: str | Number) -> str:
    """A name or number as one part of an address."""
    text = str(plain(name))
    if text in ("", ".", ".."):  # These would lead to another route, such as the one that deletes the round.
        raise ValueError(f"{text!r} can't be part of an address.")
    return quote(text, safe="")
