from django.http import Http404

from annotation.errors import quote
from annotation.projects.models import Member
from annotation.rounds.blindness import Blind, hidden_rounds
from annotation.rounds.models import Round
from annotation.rounds.queries import get_round
from evaluation.quality.results import AnnotatorQuality, RoundQuality


def visible_round(member: Member, number: int) -> Round:
    round = get_round(member.project, number)
    if round in hidden_rounds(member):
        raise Blind(member, f"The scores and alerts of round {number}")
    return round


def find_annotator(quality: RoundQuality, name: str) -> AnnotatorQuality | None:
    return next((each for each in quality.annotators if each.annotator == name), None)


def check_annotator(round: Round, name: str) -> None:
    if "\0" in name or not round.participants.filter(member__name=name).exists():
        raise Http404(f"{quote(name)} didn't annotate in round {round.number}.")
