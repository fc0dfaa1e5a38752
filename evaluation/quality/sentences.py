"""How a round's annotators were trained and checked, in sentences for a paper's methods."""

from collections.abc import Iterator

from django.db.models import Avg, Count

from annotation.labels.models import LabelQuerySet
from annotation.rounds.models import Participant, Round
from annotation.web.components import counted, percent


def training(round: Round) -> Iterator[str]:
    practice = round.project.rounds.filter(number=round.requires).first() if round.requires else None
    if not (practice and practice.assessment):
        yield from _optional_training(round)
        return
    tried = practice.participants.exclude(passed=None)
    later = round.participants.filter(passed=True, member__in=tried.filter(passed=False).values("member"))
    again = f", and {count:,} more at another try" if (count := later.count()) else ""
    yield (
        f"To work in round {round.number}, annotators had to pass a practice on "
        f"{counted(practice.size, 'gold document')} with feedback, at a mark of "
        f"{percent(practice.assessment.pass_mark)}; {tried.filter(passed=True).count():,} of the "
        f"{tried.count():,} who finished it did{again}."
    )


def _optional_training(round: Round) -> Iterator[str]:
    team = round.participants.filter(labels__gt=0)
    earlier = round.project.rounds.filter(practice=True, number__lt=round.number)
    finished = Participant.objects.filter(round__in=earlier).exclude(passed=None)
    if not round.imported and (trained := team.filter(member__in=finished.values("member")).count()):
        yield (
            f"Of round {round.number}’s {counted(team.count(), 'annotator')}, {trained:,} did a practice on "
            "gold documents with feedback; a pass wasn’t required."
        )


def checks(round: Round, scored: LabelQuerySet) -> Iterator[str]:
    if round.has_checks and (found := scored.aggregate(count=Count("pk"), right=Avg("credit")))["count"]:
        yield (
            f"In round {round.number}, annotators also answered {counted(found['count'], 'hidden check')} "
            f"against gold, and scored {percent(found['right'])}."
        )
        if round.labels.on_gold().void().exclude(pk__in=scored.values("pk")).exists():
            yield "That leaves out the checks among the labels that were excluded."
