"""The tags that show figures. Their markup is in `templates/reports/`."""

from typing import Any

from django import template
from django.template import Context
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from evaluation.stats.estimate import Estimate

register = template.Library()

HEAT_STEPS = 8


@register.filter
def figure(value: float | None, digits: int = 3) -> str:
    """
    >>> figure(0.6001), figure(-0.25, 2), figure(-0.0001), figure(1234.5, 1), figure(None)
    ('0.600', '−0.25', '0.000', '1,234.5', '–')
    """
    return f"{value:z,.{digits}f}".replace("-", "−") if isinstance(value, int | float) else "–"


@register.filter
def signed(value: float | None, digits: int = 3) -> str:
    """
    >>> signed(0.25, 2), signed(-0.25, 2)
    ('+0.25', '−0.25')
    """
    return "+" * (isinstance(value, int | float) and round(value, digits) > 0) + figure(value, digits)


@register.filter
def heat(share: float | None) -> str:
    """The class that shades a table's cell, for a figure from 0 to 1."""
    if not isinstance(share, int | float):
        return ""
    return "heat-below" if share < 0 else f"heat-{min(int(share * HEAT_STEPS), HEAT_STEPS - 1)}"


@register.inclusion_tag("reports/estimate.html")
def estimate(estimate: Estimate | None, digits: int = 3, *, change: bool = False) -> dict[str, Any]:
    """A figure with its interval, or the reason why it is undefined. A `change` shows its sign."""
    return {"estimate": estimate, "digits": digits, "change": change}


@register.simple_block_tag(takes_context=True)
def report(
    context: Context, content: SafeString, snapshot: Any, name: str = "report", live: bool = False
) -> SafeString:
    """Wraps what shows a `Snapshot`: progress until there is one, then its age, refreshing while it is stale.

    `name` must be unique in the page. A `live` report keeps asking, for figures that may change any time.
    """
    return render_to_string(
        "reports/report.html",
        {
            "content": content,
            "snapshot": snapshot,
            "name": name,
            "live": live,
            "url": context["request"].get_full_path(),
        },
    )


@register.inclusion_tag("reports/chart.html")
def chart(route: str, *args: object, alt: str, query: str = "") -> dict[str, Any]:
    """A chart from a route whose last argument is a `chart` suffix. `alt` says what it shows."""
    svg, pdf = (reverse(route, args=[*args, suffix]) + (query or "?") for suffix in ("svg", "pdf"))
    return {"svg": svg, "pdf": pdf, "alt": alt}
