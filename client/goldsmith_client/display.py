"""Results as text for a terminal, and as HTML for a notebook. All that users wrote is escaped."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from html import escape
from typing import Any

import pandas as pd

from goldsmith_client.estimates import Estimate

LONGEST_VALUE, MOST_ROWS = 400, 20


def shown(value: Any) -> str:
    """A field's value on one short line."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M %Z}"
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
    if isinstance(value, list):
        text = ", ".join(map(shown, value))
    elif isinstance(value, dict):
        text = ", ".join(f"{key}: {shown(item)}" for key, item in value.items() if item not in (None, ""))
    else:
        text = " ".join(str(value).split())
    text = "".join(character for character in text[: LONGEST_VALUE + 1] if character >= " ")
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"


def as_text(title: str, fields: Mapping[str, Any], table: pd.DataFrame | None, remarks: Iterable[str]) -> str:
    width = max(map(len, fields), default=0)
    lines = [title, *(f"  {name:{width}}  {shown(value)}" for name, value in fields.items())]
    if table is not None:
        lines.append(table.to_string(index=False, max_rows=MOST_ROWS, float_format="{:.3f}".format))
    return "\n".join([*lines, *remarks])


def as_html(title: str, fields: Mapping[str, Any], table: pd.DataFrame | None, remarks: Iterable[str]) -> str:
    left = 'style="text-align: left"'
    rows = "".join(
        f'<tr><th {left}>{escape(name)}</th><td {left} dir="auto">'
        f"{value._repr_html_() if isinstance(value, Estimate) else escape(shown(value))}</td></tr>"
        for name, value in fields.items()
    )
    parts = [f"<p><b>{escape(title)}</b></p>", *(f"<p>{escape(remark)}</p>" for remark in remarks)]
    if table is not None:
        parts.append(table.to_html(index=False, max_rows=MOST_ROWS, float_format="{:.3f}".format, border=0))
    # Without these classes, Jupyter typesets whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<table>{rows}</table></div>'
