"""Which documents a list holds, in words."""

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from evaluation.agreement.results import Disputed
from evaluation.agreement.scope import Scope

LONGEST_VALUE = 60


def conditions(scope: Scope, found: Disputed) -> list[SafeString]:
    """A clause for each condition of the scope's focus, to follow "On 9 documents,"."""
    focus, asked = scope.focus, scope.asked
    clauses: list[tuple[str, ...]] = []
    if focus.cell:
        first, second = (found.headings.get(number, "") for number in focus.cell)
        clauses.append(("{} answered “{}” where {} answered “{}”", asked["a"], first, asked["b"], second))
    if focus.confusion:
        first, second = (found.headings.get(number, "") for number in focus.confusion)
        clauses.append(("annotators are split between “{}” and “{}”", first, second))
    if focus.category:
        name = next(category.name for category in scope.question.categories if category.key == focus.category)
        clauses.append(("annotators differ over “{}”", name))
    if focus.annotator:
        clauses.append(("nobody else answered as {} did", asked["annotator"]))
    if focus.field:
        clauses = clauses or [("annotators disagree",)]
        clauses.append(
            ("{} is “{}”", focus.field, focus.value) if focus.value else ("there is no {}", focus.field)
        )
    return [
        format_html(clause, *map(_isolated, names)) if names else escape(clause) for clause, *names in clauses
    ]


def _isolated(name: str) -> SafeString:
    return format_html("<bdi>{}</bdi>", Truncator(name).chars(LONGEST_VALUE))
