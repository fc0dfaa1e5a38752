"""A figure with its interval."""

from dataclasses import dataclass
from html import escape
from typing import Any


@dataclass(frozen=True, repr=False)
class Estimate:
    """A figure and its 95% interval.

    >>> Estimate(0.8, 0.7123, 0.9)
    0.800 [0.712, 0.900]
    >>> f"{Estimate(0.8, 0.7123, 0.9):.0%}"
    '80% [71%, 90%]'
    """

    value: float | None
    """None where it is undefined, and `reason` then says why."""
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    note: str | None = None
    """A caveat, such as that the interval is approximate."""

    def __float__(self) -> float:
        return float("nan") if self.value is None else float(self.value)

    def __format__(self, spec: str) -> str:
        if self.value is None:
            return "undefined"
        value, low, high = (
            "…" if number is None else format(number, spec or ".3f")
            for number in (self.value, self.low, self.high)
        )
        return value if self.low is None and self.high is None else f"{value} [{low}, {high}]"

    def __repr__(self) -> str:
        remark = self.reason or self.note
        return f"{self:} ({remark})" if remark else f"{self:}"

    def _repr_html_(self) -> str:
        value, space, interval = format(self).partition(" ")
        remark = self.reason or self.note
        return f"<b>{value}</b>{space}{interval}" + (f" <small>{escape(remark)}</small>" if remark else "")


def with_estimates(data: Any) -> Any:
    """JSON, with an `Estimate` in place of each object that is one."""
    if isinstance(data, list):
        return [with_estimates(item) for item in data]
    if not isinstance(data, dict):
        return data
    figures = [data.get(name, "") for name in ("value", "low", "high")]
    if all(isinstance(figure, int | float | None) for figure in figures):
        return Estimate(figures[0], figures[1], figures[2], data.get("reason"), data.get("note"))
    return {name: with_estimates(value) for name, value in data.items()}
