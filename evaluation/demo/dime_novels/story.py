from collections.abc import Mapping
from pathlib import Path
from random import Random

from annotation.accounts.models import Account
from annotation.documents.models import Document
from annotation.guidelines.services import publish_revision
from annotation.labels.services import Submission
from annotation.lifecycle.services import create_project
from annotation.rounds.models import Round, Sample, Source
from annotation.rounds.services import RoundDesign, close_round
from evaluation.demo import cast
from evaluation.demo.dime_novels.guideline import Edition, editions
from evaluation.demo.dime_novels.readers import READERS
from evaluation.demo.steps import Team, read_rows

SEED = 1
DESCRIPTION = (
    "How violent was the dime novel? Follow a naive guideline through three revisions to a benchmark. "
    "The novels are invented, a language model wrote the passages for this demo, and the annotators and "
    "the expert are simulated."
)
LATECOMER = "The Sawdust Queen"
ROUNDS = {
    "Pilot": Sample(size=100, seed=SEED, stratify_by="kind"),
    "Pilot again, with threats and accidents settled": Sample(Source.ROUND, round=1),
    "Pilot again, with damage settled": Sample(Source.ROUND, round=2),
    "Twelve novels in full": Sample(),
}


def tell(slug: str, accounts: Mapping[str, Account]) -> None:
    passages = read_rows(Path(__file__).with_name("passages.tsv"))
    history = list(editions({passage["id"]: passage["text"] for passage in passages}))
    lead = create_project(
        accounts[cast.LEAD],
        slug=slug,
        name="Violence in dime novels",
        description=DESCRIPTION,
        guideline=history[0].guideline,
        questions=[history[0].question],
        target=0.8,
        simulated=True,
    )
    team = Team.gather(lead, accounts)
    team.import_documents([row for row in passages if row["novel"] != LATECOMER], context="novel")
    for edition, (name, sample) in zip(history, ROUNDS.items(), strict=True):
        if edition is not history[0]:
            publish_revision(
                lead, guideline=edition.guideline, questions=[edition.question], summary=edition.summary
            )
        round = team.open_round(RoundDesign(name, list(READERS), overlap=3, sample=sample))
        _label(team, round, list(READERS), edition)
        close_round(lead, round)

    team.import_documents([row for row in passages if row["novel"] == LATECOMER], context="novel")
    yours = RoundDesign(
        f"A new novel: {LATECOMER}", [cast.VISITOR, cast.OWL], overlap=2, sample=Sample(Source.UNLABELLED)
    )
    _label(team, team.open_round(yours), [cast.OWL], history[-1])


def _label(team: Team, round: Round, names: list[str], edition: Edition) -> None:
    def read(name: str, document: Document) -> Submission:
        chance = Random(f"{SEED} {round.number} {name} {document.key}")
        return READERS[name].read(document, edition.rules, chance)

    team.label(round, names, read)
