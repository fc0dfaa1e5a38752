"""The methods' sentences on how annotators were found, trained, assisted, checked, reviewed and excluded."""

from collections.abc import Iterable, Iterator, Mapping

from django.utils.text import get_text_list

from annotation.crowd.models import CrowdMember
from annotation.labels.models import Review, Voiding, has_assistance
from annotation.rounds.models import Round
from annotation.web.components import counted
from evaluation.gold.models import GoldVersion
from evaluation.quality.sentences import checks, training


def sentences(rounds: Mapping[Round, GoldVersion]) -> Iterator[str]:
    """Each round is described as it was when its version was built."""
    for round, version in rounds.items():
        yield from _crowd(round, version)
        yield from training(round)
        yield from _suggestions(round, version)
        yield from checks(round, round.labels.scored_as_of(version.last_label, version.voidings))
        yield from _exclusions(round, version)
        yield from _reviews(round, version)


def _crowd(round: Round, version: GoldVersion) -> Iterator[str]:
    consented = CrowdMember.objects.filter(link__round=round, consented_at__lte=version.created_at)
    if round.crowd and (people := consented.count()):
        yield (
            f"Round {round.number} was open to a crowd, and {counted(people, 'participant')} joined it by "
            "agreeing to a consent text."
        )


def _suggestions(round: Round, version: GoldVersion) -> Iterator[str]:
    if not has_assistance([round]):
        return
    assisted = counted(version.labels_in(round).assisted().count(), "label was,labels were")
    if (found := round.assistance) is None:
        how = "marked as assisted by a model" if round.imported else "assisted by another round’s suggestions"
        yield f"In round {round.number}, {assisted} {how}."
        return
    models = get_text_list([f"“{name}”" for name in dict.fromkeys(run.model for run in found.runs)], "and")
    blind = f"a random {found.blind:,} stayed blind" if found.blind else "none were drawn to stay blind"
    yield (
        f"In round {round.number}, annotators were shown the answers of {models} as suggestions on "
        f"{found.suggested:,} of its {counted(round.size, 'document')}, so {assisted} assisted; {blind}."
    )


def _exclusions(round: Round, version: GoldVersion) -> Iterator[str]:
    voidings = list(Voiding.objects.filter(round=round, pk__in=version.voidings))
    if labels := sum(voiding.labels for voiding in voidings):
        people = counted(len({voiding.annotator_id for voiding in voidings}), "annotator")
        yield (
            f"In round {round.number}, {counted(labels, 'label')} by {people} "
            f"{'was' if labels == 1 else 'were'} excluded, before agreement was measured and gold was built."
        )


def _reviews(round: Round, version: GoldVersion) -> Iterator[str]:
    if sent := Review.objects.filter(label__round=round, created_at__lte=version.created_at).count():
        yield (
            f"In round {round.number}, experts sent {counted(sent, 'label')} back with a comment. Agreement "
            "is of the first answers, while gold and the released labels have the corrections."
        )


def assisted_gold(documents: int) -> Iterator[str]:
    if documents:
        yield (
            f"The gold of {counted(documents, 'document')} rests on assisted labels, is marked so, and "
            "wasn’t used to score models."
        )


def voided_later(documents: int) -> Iterator[str]:
    if documents:
        yield f"The gold of {counted(documents, 'document')} rests on labels that have been excluded since."


def erased_later(versions: Iterable[GoldVersion]) -> Iterator[str]:
    if any(version.labels_erased for version in versions):
        yield (
            "Some labels were erased after the gold was built. The gold keeps its values, while the "
            "agreement, the votes and the released labels are of those that remain."
        )
