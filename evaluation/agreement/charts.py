"""Drawings of agreement. Each function gives what `chart_response` takes: how to draw, and how high."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from django.utils.text import Truncator

from evaluation.agreement.results import Comparison, Groups, Standing, Team, Trend
from evaluation.reports.charts import Palette
from evaluation.scoring.agreement.measures import MEASURES
from evaluation.stats.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 20
MOST_NAMED_ROUNDS = 10
LONGEST_NAME = 26


class Drawing(NamedTuple):
    draw: Callable[["Axes", Palette], None]
    height: float


def trend(data: Trend, target: float | None) -> Drawing:
    standings = [step.standing for step in data.steps]

    def draw(axes: "Axes", palette: Palette) -> None:
        latest = data.latest
        series = [(latest.summary.headline, "o", -0.06), (latest.summary.mean, "s", 0.06)] if latest else []
        lowest = 0.0
        for (key, marker, shift), colour in zip(series, palette.series, strict=False):
            settled = []
            for x, standing in enumerate(standings):
                figure = standing.summary.figures.get(key)
                if figure is None or figure.value is None:
                    continue
                lowest = min(lowest, figure.value if figure.low is None else figure.low)
                if figure.low is not None and figure.high is not None:
                    axes.vlines(x + shift, figure.low, figure.high, color=colour, linewidth=1.4)
                if standing.is_open or standing.for_disagreement:
                    axes.plot(
                        x + shift, figure.value, marker, color=colour, markerfacecolor="none", markersize=7
                    )
                else:
                    settled.append((x + shift, figure.value))
            line = "-" if marker == "o" else ":"
            xs, ys = [x for x, _ in settled], [y for _, y in settled]
            axes.plot(xs, ys, marker + line, color=colour, linewidth=1.2, label=MEASURES[key].name)
        if target is not None:
            axes.axhline(
                target, color=palette.muted, linestyle="--", linewidth=1, label=f"Target, {target:.2f}"
            )
        named = range(len(standings))[:: -(len(standings) // MOST_NAMED_ROUNDS + 1)]
        is_cramped = axes.bbox.width / axes.figure.dpi / max(len(named), 1) < 0.8
        axes.set_xticks(named, [_tick(standings[x], short=is_cramped) for x in named])
        if is_cramped:
            axes.set_xlabel("Round, and its revision")
        axes.set_xlim(-0.5, max(len(standings), 1) - 0.5)
        axes.set_ylim(max(lowest, -1) - 0.03, 1.03)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(
                loc="lower left", bbox_to_anchor=(0, 1), ncols=2 if is_cramped else 3, borderaxespad=0.2
            )

    return Drawing(draw, 3.2)


def _tick(standing: Standing, *, short: bool) -> str:
    if short:
        return f"{standing.round}\nrev. {standing.revision}"
    state = "\n(open)" if standing.is_open else "\n(disputed only)" if standing.for_disagreement else ""
    return f"Round {standing.round}\nrevision {standing.revision}{state}"


def annotators(data: Team) -> Drawing:
    rows = [(person.name, person.agreement.with_others) for person in data.annotators]
    return _intervals(
        rows, data.standing.mean_measure.name, line=data.standing.mean.value, line_name="whole team"
    )


def groups(data: Groups) -> Drawing:
    rows = [(group.name, group.figures[data.ranked_by]) for group in data.groups]
    overall = data.standing.summary.figures[data.ranked_by].value
    return _intervals(rows, data.measure.name, line=overall, line_name="whole round")


def changes(data: Comparison) -> Drawing:
    moved = sorted(data.change.categories, key=lambda row: -abs(row.change.value or 0))
    rows = [("Overall", data.change.headline), *((row.name, row.change) for row in moved)]
    return _intervals(rows, f"Change in {data.after.measure.short}", line=0, line_name="no change")


def _intervals(
    rows: Sequence[tuple[str, Estimate]], label: str, *, line: float | None, line_name: str
) -> Drawing:
    """The first rows' figures with their intervals, one below the other, and a line to hold them against."""
    defined = [(name, figure) for name, figure in rows if figure.value is not None]
    shown = defined[:MOST_ROWS]
    if len(defined) > MOST_ROWS:
        label += f", {MOST_ROWS} of {len(defined):,}"

    def draw(axes: "Axes", palette: Palette) -> None:
        for y, (_, figure) in enumerate(shown):
            if figure.low is not None and figure.high is not None:
                axes.hlines(y, figure.low, figure.high, color=palette.series[0], linewidth=1.4)
            axes.plot(figure.value or 0, y, "o", color=palette.series[0])
        if line is not None:
            axes.axvline(line, color=palette.muted, linestyle="--", linewidth=1)
        names = [Truncator(" ".join(name.split())).chars(LONGEST_NAME) for name, _ in shown]
        axes.set_yticks(range(len(shown)), names, color=palette.ink)
        axes.set_ylim(max(len(shown), 1) - 0.4, -0.6)
        axes.set_xlabel(label if line is None else f"{label} (dashed: {line_name})")

    return Drawing(draw, 0.75 + 0.28 * len(shown))
