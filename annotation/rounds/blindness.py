"""Blindness: a member who has yet to label a document sees nobody else's answer on it, from any round.

Whatever is about one document is left out for `blind_documents`. A figure that counts such a document is
withheld whole, since a small table, or the change in a large one, gives single answers away.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from annotation.documents.models import Document
from annotation.documents.queries import annotators_fields, check_field, field_names
from annotation.errors import Forbidden, quote
from annotation.projects.models import Member
from annotation.projects.roles import Permission
from annotation.rounds.models import Place, Round


class Blind(Forbidden):
    """The refusal to show `what`, a plural noun. Raise it, or render it with `labels/blind.html`."""

    def __init__(self, member: Member, what: str, rounds: list[Round] | None = None) -> None:
        self.rounds = rounds or blind_rounds(member)
        numbers = " and ".join(f"round {round.number}" for round in self.rounds)
        super().__init__(
            f"{what} are hidden from you, as they would give away answers on documents that you have yet to "
            f"label in {numbers}. They show once you have labelled those documents, or have left the round, "
            "or it is closed."
        )


def blind_rounds(member: Member) -> list[Round]:
    """The open rounds in which a document could still come to the member."""
    at_work = member.participations.at_work()
    if not at_work.exists():  # As for most who ask, and the full query is slow to build.
        return []
    has_work = Exists(_unfinished(member).filter(round=OuterRef("round"), filled=False))
    working = at_work.filter(has_work).select_related("round").order_by("round")
    return [participant.round for participant in working if participant.room != 0]


def blind_documents(member: Member, rounds: list[Round] | None = None) -> QuerySet[Document]:
    """The documents of `blind_rounds` that the member has neither answered nor skipped there.

    Whoever has these `rounds` already passes them, here and below, since their query is slow to build.
    """
    if not (rounds := rounds or blind_rounds(member)):
        return Document.objects.none()
    places = _unfinished(member).filter(round__in=rounds, document=OuterRef("pk"))
    return member.project.documents.filter(Exists(places))


def withheld_rounds(member: Member, rounds: list[Round] | None = None) -> QuerySet[Round]:
    """The rounds whose figures the member mustn't see: they have labels on `blind_documents`."""
    if not (rounds := rounds or blind_rounds(member)):
        return Round.objects.none()
    labelled = _unfinished(member).filter(round__in=rounds, document__labels__round=OuterRef("pk"))
    return member.project.rounds.filter(Exists(labelled))


def hidden_rounds(member: Member) -> set[Round]:
    """The rounds whose scores and alerts the member mustn't see.

    Beside those whose figures are withheld, these are the ones in which a check could still come to the
    member: a score that moves would say which document was one, and whether the answer was right.
    """
    if not (blind := blind_rounds(member)):
        return set()
    return {*withheld_rounds(member, blind), *(round for round in blind if round.has_checks)}


def check_rounds(member: Member, numbers: Iterable[int | None] | None = None) -> None:
    """Raises `Blind` unless the member may see figures of these rounds or, without numbers, of all."""
    if not (blind := blind_rounds(member)):
        return
    withheld = withheld_rounds(member, blind)
    if round := (withheld if numbers is None else withheld.filter(number__in=list(numbers))).first():
        raise Blind(member, f"The figures of round {round.number}", blind)


def notice(member: Member, what: str) -> Blind | None:
    """The notice for a page that leaves out `blind_documents`, or None if these have no labels."""
    blind = blind_rounds(member)
    return Blind(member, what, blind) if blind and withheld_rounds(member, blind).exists() else None


def hidden_fields(member: Member) -> list[str]:
    """The fields that say who wrote a reply, unless the member is a lead and annotates in no open round."""
    names: list[str] = member.project.system_fields
    return [] if names and member.may(Permission.MANAGE) and not member.participations.at_work() else names


def visible_fields(member: Member) -> list[str]:
    """The names of the metadata fields that the member may see."""
    if not member.may(Permission.REVIEW):
        return annotators_fields(member.project)
    hidden = hidden_fields(member)
    return [name for name in field_names(member.project) if name not in hidden]


def check_visible_field(member: Member, name: str, *, field: str) -> None:
    check_field(member.project, name, field=field)
    if name in hidden_fields(member):
        message = f"{quote(name)} says who wrote a reply. Only leads see that, while they aren't annotating."
        raise Forbidden(message, field=field, code="hidden_field")


def _unfinished(member: Member) -> QuerySet[Place]:
    """The places whose document the member has neither answered nor skipped in that round, and still can."""
    shown = member.shown_gold.filter(document=OuterRef("document"))
    own = member.labels.given().filter(round=OuterRef("round"), document=OuterRef("document"))
    return Place.objects.filter(~Exists(own), ~Exists(shown))
