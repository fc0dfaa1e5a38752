"""One style for all charts: colour-blind-safe, in the page's light or dark, and plain white for a paper."""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from django.utils.text import Truncator

from evaluation.reports.formatting import one_line
from evaluation.stats.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONTENT_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}
WIDTHS = {"wide": 8.0, "narrow": 4.2}
MOST_ROWS = 20
LONGEST_NAME = 26

_style_lock = threading.Lock()  # matplotlib's style is global.


@dataclass(frozen=True)
class Palette:
    ink: str
    muted: str
    grid: str
    series: tuple[str, ...]
    """After Okabe and Ito. Tell series apart by marker or dash as well."""


LIGHT = Palette(
    "#24211c", "#6a6358", "#e9e4da", ("#0072b2", "#c77c00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
)
DARK = Palette(
    "#ebe6dc", "#a8a194", "#35322d", ("#56b4e9", "#e69f00", "#2fc79b", "#e29ac2", "#f07f3c", "#f0e442")
)


@dataclass(frozen=True)
class Drawing:
    draw: Callable[["Axes", Palette], None]
    height: float = 3.2
    """In inches."""
    narrow: bool = False
    """For half a page. On a phone, all are."""


def axis_name(name: str) -> str:
    """A user's name for something, fit to stand at an axis or in a legend."""
    return Truncator(one_line(name)).chars(LONGEST_NAME)


def intervals(
    rows: Sequence[tuple[str, Estimate]], label: str, *, line: float | None = None, line_name: str = ""
) -> Drawing:
    """The first rows' figures with their intervals, one below the other, and a line to hold them against."""
    defined = [(name, figure) for name, figure in rows if figure.value is not None]
    shown = defined[:MOST_ROWS]
    if len(defined) > MOST_ROWS:
        label += f", {MOST_ROWS} of {len(defined):,}"

    def draw(axes: "Axes", palette: Palette) -> None:
        for y, (_, figure) in enumerate(shown):
            if figure.low is not None and figure.high is not None:
                axes.hlines(y, figure.low, figure.high, color=palette.series[0], linewidth=1.6)
            axes.plot(figure.value or 0, y, "o", color=palette.series[0])
        if line is not None:
            axes.axvline(line, color=palette.muted, linestyle="--", linewidth=1)
        axes.set_yticks(range(len(shown)), [axis_name(name) for name, _ in shown], color=palette.ink)
        axes.set_ylim(max(len(shown), 1) - 0.4, -0.6)
        axes.set_xlabel(label if line is None else f"{label} (dashed: {line_name})")

    return Drawing(draw, 0.75 + 0.3 * len(shown))


def chart_response(request: HttpRequest, name: str, suffix: str, drawing: Drawing) -> HttpResponse:
    # Imported late, so that the web process starts without it.
    import matplotlib
    from matplotlib.figure import Figure

    palette = DARK if request.GET.get("theme") == "dark" else LIGHT
    width = WIDTHS["narrow" if drawing.narrow or request.GET.get("size") == "narrow" else "wide"]
    image = io.BytesIO()
    with _style_lock, matplotlib.rc_context(_style(palette)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # In SVG the browser's fonts draw the text.
        figure = Figure(figsize=(width, drawing.height), layout="constrained")
        drawing.draw(figure.add_subplot(), palette)
        figure.savefig(image, format=suffix, transparent=True)
    response = HttpResponse(image.getvalue(), content_type=CONTENT_TYPES[suffix])
    response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    response["Content-Disposition"] = (
        content_disposition_header("download" in request.GET, f"{name}.{suffix}") or ""
    )
    patch_cache_control(response, private=True, no_cache=True)
    return response


def _style(palette: Palette) -> Any:
    return {
        "axes.axisbelow": True,
        "axes.edgecolor": palette.muted,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.labelcolor": palette.muted,
        "axes.prop_cycle": f"cycler(color={list(palette.series)})",
        "axes.spines.left": False,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
        "font.size": 9.5,
        "grid.color": palette.grid,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "text.color": palette.ink,
        "text.parse_math": False,  # A category named $5 or $x$ is text.
        "xtick.color": palette.muted,
        "ytick.color": palette.muted,
        "ytick.major.size": 0,
    }
