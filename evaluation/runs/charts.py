"""A run's charts. Each function gives the drawing to pass to `chart_response`."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, TypeAlias

from django.utils.text import Truncator

from evaluation.reports.charts import Palette
from evaluation.scoring.performance.results import Report
from evaluation.stats.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Drawing: TypeAlias = Callable[["Axes", Palette], None]

DASHES = ("-", "--", "-.", ":")
LONGEST_LABEL = 24
UNIT = (-0.02, 1.02)


def short(name: str) -> str:
    """Fit for an axis, and for SVG, which can't hold control characters."""
    return Truncator("".join(c if c.isprintable() else " " for c in name)).chars(LONGEST_LABEL)


def roc(report: Report, names: Mapping[str, str]) -> Drawing:
    def draw(axes: "Axes", palette: Palette) -> None:
        _curves(axes, [(names[one.key], one.roc) for one in report.curves], "default")
        axes.plot([0, 1], [0, 1], color=palette.muted, linewidth=0.8, linestyle=(0, (1, 3)))
        axes.set(xlabel="False-positive rate", ylabel="True-positive rate")

    return draw


def precision_recall(report: Report, names: Mapping[str, str]) -> Drawing:
    def draw(axes: "Axes", palette: Palette) -> None:
        _curves(axes, [(names[one.key], one.precision_recall) for one in report.curves], "steps-pre")
        for one, colour in zip(report.curves, cycle(palette.series)):
            axes.axhline(one.prevalence, color=colour, linewidth=0.8, linestyle=(0, (1, 3)))
        axes.set(xlabel="Recall", ylabel="Precision")

    return draw


def _curves(axes: "Axes", curves: Sequence[tuple[str, list[tuple[float, float]]]], style: str) -> None:
    lines = [
        axes.plot(*zip(*points, strict=True), linestyle=dash, drawstyle=style, linewidth=1.6)[0]
        for (_, points), dash in zip(curves, cycle(DASHES))
    ]
    axes.set(xlim=UNIT, ylim=UNIT)
    if lines:
        axes.figure.legend(lines, [short(name) for name, _ in curves], loc="outside lower center", ncols=2)


def predicted(report: Report, names: Mapping[str, str]) -> Drawing:
    def draw(axes: "Axes", palette: Palette) -> None:
        _scatter(axes, report.points)
        numbers = [number for point in report.points for number in point] or [0]
        ends = min(numbers), max(numbers)
        axes.plot(ends, ends, color=palette.muted, linewidth=0.8)
        axes.set(xlabel="Gold", ylabel="Predicted")

    return draw


def residuals(report: Report, names: Mapping[str, str]) -> Drawing:
    def draw(axes: "Axes", palette: Palette) -> None:
        _scatter(axes, [(guess, gold - guess) for gold, guess in report.points])
        axes.axhline(0, color=palette.muted, linewidth=0.8)
        axes.set(xlabel="Predicted", ylabel="Gold less predicted")

    return draw


def _scatter(axes: "Axes", points: Sequence[tuple[float, float]]) -> None:
    opacity = 0.7 if len(points) < 300 else 0.3
    axes.scatter([x for x, _ in points], [y for _, y in points], s=16, alpha=opacity, linewidths=0)


def intervals(rows: Sequence[tuple[str, Estimate]], title: str) -> Drawing:
    """A dot with its interval on a line for each name, from the top down."""

    def draw(axes: "Axes", palette: Palette) -> None:
        for y, (_, estimate) in enumerate(rows):
            if estimate.low is not None and estimate.high is not None:
                axes.plot([estimate.low, estimate.high], [y, y], color=palette.series[0], linewidth=1.6)
            if estimate.value is not None:
                axes.plot(estimate.value, y, "o", color=palette.series[0], markersize=6.5)
        axes.set_yticks(range(len(rows)), [short(name) for name, _ in rows], color=palette.ink)
        axes.set(xlabel=title, ylim=(max(len(rows), 1) - 0.4, -0.6))

    return draw


def height_for(rows: int) -> float:
    return 0.8 + 0.34 * rows


OF_A_REPORT = {
    "roc": roc,
    "precision-recall": precision_recall,
    "predicted": predicted,
    "residuals": residuals,
}
