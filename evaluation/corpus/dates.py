"""Reading a metadata field as dates, however they are spelled, and cutting time into periods."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache

from annotation.errors import Invalid, quote
from evaluation.corpus.results import DateOrder, Period

PERIODS: list[Period] = [period for period in Period if period != Period.AUTO]
"""From the longest to the shortest."""
LABELS_IN_A_PERIOD, MOST_PERIODS_PROPOSED, FEWEST_PERIODS_PROPOSED = 25, 40, 3
EARLIEST, LATEST = 1000, 2200

MONTH_NAMES = (
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz maerz mars marzo maart marco mrt",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # In French it starts two months.
}
FILLER = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th|er|of|de|at|[年月日년월일]"
)
TIME = re.compile(
    r"T?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AaPp]\.?[Mm]\.?)? ?(?:Z|[A-Z]{3,4})?(?:[+-]\d\d:?\d*)?"
)
WITH_HOURS = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d){0,2}")
"""Such as 202003041030. As Unix time it would be in 1976, or after 2029."""
QUARTER = re.compile(r"(\d{4})\W*q([1-4])|q([1-4])\W*(\d{4})")
IN_DIGITS = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
"""The spellings in which day and month can't be told apart."""


@dataclass(frozen=True)
class Dated:
    day: date
    shortest: Period
    """The shortest period that the spelling tells."""


def without_time(value: str) -> str:
    """A date is taken as it is written, in whatever time zone."""
    if value[4:5] == value[7:8] == "-" and value[10:11] in "T ":  # Quickly, for a million of them.
        return value[:10]
    if len(value) >= 9 and value.isascii() and value.isdigit():
        if WITH_HOURS.fullmatch(value):
            return value[:8]
        if len(value) in (9, 10, 12, 13):
            seconds = int(value if len(value) <= 10 else value[:-3])
            return datetime.fromtimestamp(seconds, UTC).date().isoformat()
    return (TIME.sub(" ", value) if ":" in value else value).strip(" ,")


def read_date(value: str, order: DateOrder = DateOrder.DAY_FIRST) -> Dated | None:
    """
    >>> [str(read_date(text).day) for text in ("4 March 2020", "Mar. 4th, 2020", "04.03.2020", "2020 Q2")]
    ['2020-03-04', '2020-03-04', '2020-03-04', '2020-04-01']
    """
    plain = "".join(c for c in unicodedata.normalize("NFD", value[:60]) if not unicodedata.combining(c))
    text = re.sub(r"^(\d{4})\.0$", r"\1", unicodedata.normalize("NFC", plain).lower())
    if quarter := QUARTER.fullmatch(text):
        return _dated(int(quarter[1] or quarter[4]), 3 * int(quarter[2] or quarter[3]) - 2, 1, Period.QUARTER)
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text):
        text = " ".join(compact.groups(""))
    numbers = re.findall(r"\d+", text)
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not FILLER.fullmatch(word)]
    years = [number for number in numbers if len(number) == 4]
    if len(years) != 1 or words[1:] or (words and words[0] not in MONTHS):
        return None
    rest = [int(number) for number in numbers if number != years[0]]
    if words:
        rest.insert(0, MONTHS[words[0]])
    elif numbers[0] != years[0] and order == DateOrder.DAY_FIRST:
        rest.reverse()
    if len(rest) > 2:
        return None
    month, day, *_ = *rest, 1, 1
    return _dated(int(years[0]), month, day, (Period.YEAR, Period.MONTH, Period.DAY)[len(rest)])


def _dated(year: int, month: int, day: int, shortest: Period) -> Dated | None:
    try:
        return Dated(date(year, month, day), shortest) if EARLIEST <= year <= LATEST else None
    except (ValueError, OverflowError):
        return None


def look_like_dates(values: Sequence[str]) -> bool:
    given = [text for value in values if (text := without_time(value))]
    return 2 * sum(bool(IN_DIGITS.fullmatch(text) or read_date(text)) for text in given) > len(given)


def period_of(dated: Dated | None, period: Period) -> tuple[date, str] | None:
    """The first day and the name of the period that has the date. None if the date is too vague for that."""
    if dated is None or PERIODS.index(period) > PERIODS.index(dated.shortest):
        return None
    day = dated.day
    match period:
        case Period.DECADE:
            return date(day.year // 10 * 10, 1, 1), f"{day.year // 10}0s"
        case Period.YEAR:
            return date(day.year, 1, 1), str(day.year)
        case Period.QUARTER:
            return date(day.year, (day.month - 1) // 3 * 3 + 1, 1), f"{day.year}-Q{(day.month + 2) // 3}"
        case Period.MONTH:
            return day.replace(day=1), f"{day:%Y-%m}"
        case Period.WEEK:
            return day - timedelta(day.weekday()), f"{day:%G-W%V}"
    return day, day.isoformat()


def into_periods(
    values: Sequence[str], period: Period, order: DateOrder | None, labelled: int
) -> tuple[Period, list[tuple[date, str] | None]]:
    """Each value's `period_of`. `AUTO` takes the shortest that leaves enough of the labels to each."""
    texts = list(map(without_time, values))
    distinct = [text for text in dict.fromkeys(texts) if text]
    in_digits = [match for text in distinct if (match := IN_DIGITS.fullmatch(text))]
    if short := next((match for match in in_digits if len(match[4]) == 2), None):
        message = (
            f"{quote(short[0])} doesn’t say its century. Import the dates with four digits for the year."
        )
        raise Invalid(message, field="field", code="ambiguous_dates")
    known, doubt = (order, "") if order else _order_in(in_digits)
    # In doubt, either reading will do for the year.
    other = DateOrder.MONTH_FIRST if doubt else known
    dates = {text: read_date(text, known) or read_date(text, other) for text in distinct}
    if period == Period.AUTO:
        period = _proposed([dated for dated in dates.values() if dated], labelled)
    if doubt and period not in (Period.DECADE, Period.YEAR):
        raise Invalid(f"{doubt} Say which comes first, or go by year.", field="dates", code="ambiguous_dates")
    found = cache(lambda text: period_of(dates.get(text), period))
    if not any(map(found, distinct)):
        example = f", such as {quote(distinct[0])}," if distinct else ""
        raise Invalid(f"The field’s values{example} name no {period}.", field="period", code="no_dates")
    return period, list(map(found, texts))


def _order_in(dates: Sequence[re.Match[str]]) -> tuple[DateOrder, str]:
    """The order that the dates prove, and otherwise what is in doubt. With full stops, the day is first."""
    day_first = next((date[0] for date in dates if int(date[1]) > 12 >= int(date[3])), None)
    month_first = next((date[0] for date in dates if int(date[3]) > 12 >= int(date[1])), None)
    if day_first and month_first:
        return (
            DateOrder.DAY_FIRST,
            f"{quote(day_first)} has the day first, and {quote(month_first)} the month.",
        )
    unclear = next((date[0] for date in dates if date[2] != "." and int(date[1]) != int(date[3])), None)
    if unclear and not (day_first or month_first):
        return DateOrder.DAY_FIRST, f"{quote(unclear)} could have the day or the month first."
    return DateOrder.MONTH_FIRST if month_first else DateOrder.DAY_FIRST, ""


def _proposed(dates: Sequence[Dated], labelled: int) -> Period:
    most, chosen, count = min(labelled // LABELS_IN_A_PERIOD, MOST_PERIODS_PROPOSED), Period.YEAR, 0
    for period in PERIODS:
        found = [period_of(dated, period) for dated in dates]
        if 2 * found.count(None) >= len(found) or (
            len(set(found)) > most and count >= FEWEST_PERIODS_PROPOSED
        ):
            break
        chosen, count = period, len(set(found) - {None})
    return chosen
