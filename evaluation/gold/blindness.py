"""Withholds gold, and all that is made from it, from a member who is blind to one of its documents."""

from django.dispatch import receiver

from annotation.projects.access import admitted
from annotation.projects.models import Member
from annotation.rounds.blindness import Blind, blind_documents, blind_rounds, withheld_rounds
from annotation.rounds.models import Round
from evaluation.gold.models import GoldItem

STAGES_ON_GOLD = tuple(
    f"evaluation.{stage}."
    for stage in ("gold", "splits", "runs", "learner", "language_models", "comparison", "releases")
)


def gold_is_withheld(member: Member, blind: list[Round] | None = None) -> bool:
    """Whether a version was built on a document that the member is blind to, even if it left that out."""
    if not (blind := blind or blind_rounds(member)):
        return False
    versions = member.project.gold_versions.all()
    withheld = set(withheld_rounds(member, blind).values_list("number", flat=True))
    if any(withheld.intersection(version.recipe.rounds) for version in versions if version.recipe):
        return True
    return GoldItem.objects.filter(version__in=versions, document__in=blind_documents(member, blind)).exists()


@receiver(admitted)
def check_gold(sender: str, member: Member, **_: object) -> None:
    """Guards every page, route and job of these stages, so that none of them has to think of blindness."""
    blind = blind_rounds(member) if sender.startswith(STAGES_ON_GOLD) else []
    if blind and gold_is_withheld(member, blind):
        raise Blind(member, "Gold, splits, models and releases", blind)
