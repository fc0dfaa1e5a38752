"""From the first guideline to the round that waits for the visitor."""

from collections.abc import Mapping
from pathlib import Path

from annotation.accounts.models import Account
from annotation.feedback.models import Thread
from annotation.feedback.services import ask
from annotation.rounds.models import Round, Sample, Source
from evaluation.adjudication.services import decide
from evaluation.agreement.models import Cause
from evaluation.agreement.services import tag_cause
from evaluation.demo import cast
from evaluation.demo.dime_novels.leaderboard import fill_leaderboard
from evaluation.demo.dime_novels.readers import KINDS, QUESTION, READERS
from evaluation.demo.reports import compute_reports
from evaluation.demo.script import Doubt, read_script
from evaluation.demo.steps import Team, disputed, read_rows

FOLDER = Path(__file__).parent
SEED = 33
LATECOMER = "The Sawdust Queen"
PILOT_NAMES = ("Pilot", "Pilot with threats and accidents settled", "Pilot with damage settled")
PILOT_SIZE = 100
CAUSES = {
    "threat": Cause.UNCLEAR,
    "accident": Cause.UNCLEAR,
    "damage to things": Cause.NOT_COVERED,
    "aftermath": Cause.NOT_COVERED,
    "borderline": Cause.AMBIGUOUS,
}
SLIPS_LEFT_OPEN = 3


def tell(slug: str, accounts: Mapping[str, Account]) -> None:
    script, passages = read_script(FOLDER), read_rows(FOLDER / "passages.tsv")
    team = Team.found(slug, script, accounts, seed=SEED)
    team.import_documents((row for row in passages if row["novel"] != LATECOMER), context="novel")

    sample = Sample(size=PILOT_SIZE, seed=SEED, stratify_by="kind")
    for name, change in zip(PILOT_NAMES, script.revisions, strict=True):
        pilot = team.hold_round(name, READERS, sample)
        _tag_causes(team, pilot)
        team.revise(change, [_raise_doubt(team, pilot, doubt) for doubt in change.doubts])
        sample = Sample(Source.ROUND, round=pilot.number)

    main = team.hold_round("Twelve novels with the aftermath settled", READERS, Sample())
    _adjudicate(team, main)
    fill_leaderboard(team, main)

    team.import_documents((row for row in passages if row["novel"] == LATECOMER), context="novel")
    last = team.open_for_the_visitor("A new novel", {cast.OWL: READERS[cast.OWL]})
    lion = team.project.documents.get(text__startswith="The lion")
    ask(
        team.members[cast.OWL],
        "The guideline says “somebody”. Is a lion somebody?",
        round=last,
        document=lion,
    )
    compute_reports(team.lead)


def _tag_causes(team: Team, round: Round) -> None:
    for document in disputed(round, QUESTION):
        kind = document.metadata["kind"]
        cause = Cause.SLIP if KINDS[kind].ruling(round.revision.number) else CAUSES.get(kind, Cause.SLIP)
        tag_cause(team.lead, round, round.revision.question(), document, cause)


def _raise_doubt(team: Team, round: Round, doubt: Doubt) -> Thread:
    """It comes from whoever was first unsure about that kind of passage."""
    label = round.labels.filter(document__metadata__kind=doubt.about).order_by("-unsure", "pk")[0]
    return team.discuss(doubt, label.annotator, round, label.document)


def _adjudicate(team: Team, round: Round) -> None:
    """The expert mends most slips and discards a hopeless passage. The other disputes are the visitor's."""
    expert, disputes = team.members[cast.EXPERT], disputed(round, QUESTION)
    borderline = [document for document in disputes if document.metadata["kind"] == "borderline"]
    slips = [document for document in disputes if document not in borderline]
    for document in slips[SLIPS_LEFT_OPEN:]:
        kind = document.metadata["kind"]
        reason = f"The guideline settles this kind of passage ({kind})."
        decide(expert, document, QUESTION, KINDS[kind].category, reason=reason)
    decide(expert, borderline[0], QUESTION, None, reason="The passage doesn’t say whether harm was meant.")
