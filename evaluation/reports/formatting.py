"""Figures and names as pages, charts and printed tables write them."""

import re
from collections.abc import Iterable, Sequence

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from evaluation.stats.estimate import Estimate
from evaluation.stats.significance.results import LEVEL

APPROXIMATE = "(≈ "
"""Opens an interval that pages mark as approximate."""


def figure(value: float | None, digits: int = 3) -> str:
    """A rounded number with a real minus sign, or a dash if there is none.

    >>> figure(0.6001), figure(-0.25, 2), figure(-0.0001), figure(1234.5, 1), figure(None)
    ('0.600', '−0.25', '0.000', '1,234.5', '–')
    """
    return f"{value:z,.{digits}f}".replace("-", "−") if isinstance(value, int | float) else "–"


def all_digits(value: float) -> str:
    """A figure that a user chose, such as a target, with all its digits.

    >>> all_digits(0.8), all_digits(0.667)
    ('0.80', '0.667')
    """
    return figure(value, next((digits for digits in range(2, 6) if round(value, digits) == value), 6))


def signed(value: float | None, digits: int = 3) -> str:
    """A `figure` with a plus sign if it is positive.

    >>> signed(0.25, 2), signed(-0.25, 2)
    ('+0.25', '−0.25')
    """
    is_positive = isinstance(value, int | float) and round(value, digits) > 0
    return f"+{figure(value, digits)}" if is_positive else figure(value, digits)


def p_value(p: float | None) -> str:
    """A p-value, with more digits where rounding would carry it across 0.05.

    >>> p_value(0.0002), p_value(0.25), p_value(0.04996), p_value(None)
    ('< 0.001', '0.250', '0.04996', '–')
    """
    if p is not None and p < 0.001:
        return "< 0.001"
    return figure(p, 5 if p is not None and p < LEVEL <= round(p, 3) else 3)


def with_interval(estimate: Estimate) -> str:
    """An estimate as a paper writes it.

    >>> with_interval(Estimate(0.5, -0.25, 0.75)), with_interval(Estimate.undefined("No labels."))
    ('0.500 (−0.250, 0.750)', '–')
    >>> with_interval(Estimate(0.5, 0.25, 0.75, note="Few documents."))
    '0.500 (≈ 0.250, 0.750)'
    """
    if estimate.low is None:
        return figure(estimate.value)
    opening = APPROXIMATE if estimate.note else "("
    return f"{figure(estimate.value)} {opening}{figure(estimate.low)}, {figure(estimate.high)})"


def in_prose(estimate: Estimate) -> str:
    """An estimate as a paper's text gives it.

    >>> in_prose(Estimate(0.8, 0.712, 0.86)), in_prose(Estimate.undefined("No overlap."))
    ('0.80 (95% CI 0.71 to 0.86)', 'undefined')
    >>> in_prose(Estimate(0.8, 0.712, 0.86, note="The interval is approximate."))
    '0.80 (approximate 95% CI 0.71 to 0.86)'
    """
    if estimate.value is None:
        return "undefined"
    kind = "approximate 95% CI" if estimate.note else "95% CI"
    interval = f" ({kind} {figure(estimate.low, 2)} to {figure(estimate.high, 2)})"
    return figure(estimate.value, 2) + ("" if estimate.low is None else interval)


def listed(words: Sequence[str]) -> str:
    return get_text_list(list(words), "and")


def numbered(noun: str, numbers: Iterable[int | None]) -> str:
    """
    >>> numbered("round", [2]), numbered("round", [3, 1, 3])
    ('round 2', 'rounds 1 and 3')
    """
    distinct = [str(number) for number in sorted(set(filter(None, numbers)))]
    return f"{noun}{pluralize(distinct)} {listed(distinct)}"


def one_line(text: str) -> str:
    r"""The text without line breaks, and without the control characters that SVG and LaTeX can't hold.

    >>> one_line("to be\n\x01continued")
    'to be continued'
    """
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text).split())
