"""DataFrames and files on their way to the server."""

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from goldsmith_client.values import plain

FilePath: TypeAlias = str | PathLike[str]
Data: TypeAlias = (
    "pd.DataFrame | pd.Series[Any] | Sequence[Mapping[str, Any]] | FilePath | Sequence[FilePath] | IO[bytes]"
)
"""A DataFrame, a Series of labels by id, a list of dicts, one or more paths, or an open file."""


def prediction_frame(
    ids: Iterable[Any],
    labels: Iterable[Any],
    probabilities: ArrayLike | None = None,
    categories: Iterable[Any] | None = None,
) -> pd.DataFrame:
    """A model's output as a table to submit. The arguments are matched by position, whatever their index.

    `probabilities` has a row for each id, and a column for each of `categories`: with scikit-learn, these are
    `predict_proba(…)` and `classes_`. A DataFrame of probabilities names its categories itself.

    >>> prediction_frame(["007"], ["yes"], [[0.1, 0.9]], ["no", "yes"])
        id label  score_no  score_yes
    0  007   yes       0.1        0.9
    """
    keys, answers = list(ids), list(labels)
    if len(keys) != len(answers):
        raise ValueError(f"There are {len(keys)} ids, and {len(answers)} labels.")
    frame = pd.DataFrame({"id": keys, "label": pd.Series(answers, dtype=object)})
    if probabilities is None:
        return frame
    if categories is None:
        if not isinstance(probabilities, pd.DataFrame):
            raise ValueError("Name the columns of `probabilities` in `categories`.")
        categories = probabilities.columns
    scores, names = np.asarray(probabilities), [f"score_{category}" for category in categories]
    if scores.shape != (shape := (len(keys), len(names))):
        raise ValueError(f"`probabilities` has the shape {scores.shape}. Ids and categories need {shape}.")
    return frame.join(pd.DataFrame(scores, columns=names))


def frame_in(data: Data) -> pd.DataFrame | None:
    """The data as a DataFrame, or None if it is files."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame("label")
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        return pd.DataFrame(list(data), dtype=object)
    return None


def files_in(data: Any) -> list[tuple[str, bytes]]:
    """Each file's name and content. They are read once, so that a retry sends them whole."""
    if isinstance(data, str | PathLike):
        return [(Path(data).name, Path(data).read_bytes())]
    if isinstance(data, list | tuple):
        return [file for one in data for file in files_in(one)]
    if hasattr(data, "read"):
        content = data.read()
        name = Path(str(getattr(data, "name", "file"))).name
        return [(name, content.encode() if isinstance(content, str) else content)]
    raise TypeError(f"Give a DataFrame, a list of dicts, a path or an open file, not {type(data).__name__}.")


def frame_file(frame: pd.DataFrame) -> tuple[str, bytes]:
    """The frame as JSON Lines, which keeps every type. Line n is the frame's nth row."""
    frame = _with_index(frame)
    names = [str(name) for name in frame.columns]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise ValueError(f"The DataFrame has several columns called {min(repeated)!r}.")
    columns = [_cells(frame.iloc[:, place]) for place in range(len(names))]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    lines = [encode(dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]
    # One object alone could be taken for a wrapper around its list of spans or messages.
    name, text = ("rows.jsonl", "\n".join(lines)) if len(lines) > 1 else ("rows.json", f"[{''.join(lines)}]")
    return name, text.encode(errors="backslashreplace")


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index becomes columns. An unnamed one is the id if it holds strings, and otherwise dropped."""
    index = frame.index
    if named := [name for name in index.names if name is not None and name not in frame.columns]:
        return frame.reset_index(named)
    if index.names == [None] and index.inferred_type == "string" and "id" not in frame.columns:
        return frame.reset_index(names="id")
    return frame


def _cells(column: "pd.Series[Any]") -> list[Any]:
    is_naive_time = pd.api.types.is_datetime64_dtype(column)
    if is_naive_time and column.dt.normalize().equals(column):
        column = column.dt.date
    try:
        return list(map(plain, column.to_numpy() if column.dtype == "float32" else column.tolist()))
    except TypeError as error:
        raise TypeError(f"In the column {column.name!r}: {error}") from None
