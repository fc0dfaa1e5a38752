"""What the people of a project do, each step through the service or job that the pages use."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotation.accounts.models import Account
from annotation.documents.models import Document
from annotation.jobs.models import Batch, Job
from annotation.labels.services import Submission, next_documents, save_label
from annotation.projects.models import Member
from annotation.projects.services import add_member
from annotation.rounds.models import Round
from annotation.rounds.services import RoundDesign
from annotation.rounds.tasks import open_round
from evaluation.demo import cast


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def result_of(job: Job) -> Any:
    """A job keeps its failure to itself, and the demo mustn't go on without what it was to make."""
    if job.state != Job.State.DONE:
        raise RuntimeError(f"“{job.title}” failed: {job.errors}")
    return job.result


@dataclass(frozen=True)
class Team:
    lead: Member
    members: Mapping[str, Member]

    @classmethod
    def gather(cls, lead: Member, accounts: Mapping[str, Account]) -> "Team":
        others = {name: role for name, role in cast.ROLES.items() if name != cast.LEAD}
        return cls(lead, {name: add_member(lead, accounts[name], role) for name, role in others.items()})

    def import_documents(self, rows: Sequence[Mapping[str, str]], *, context: str) -> None:
        project = self.lead.project
        batch = Batch.objects.create(project=project, published=True)
        names = [name for name in rows[0] if name not in ("id", "text")]
        for name in names:
            project.metadata_fields.get_or_create(name=name, is_context=name == context)
        Document.objects.bulk_create(
            Document(
                project=project, batch=batch, key=r["id"], text=r["text"], metadata={n: r[n] for n in names}
            )
            for r in rows
        )

    def open_round(self, design: RoundDesign) -> Round:
        opened = result_of(open_round.start(self.lead, design=design))
        return self.lead.project.rounds.get(number=opened["number"])

    def label(self, round: Round, names: Sequence[str], read: Callable[[str, Document], Submission]) -> None:
        """The annotators take turns, as if they worked side by side, until nothing is left for them."""
        participants = {name: round.participants.get(member=self.members[name]) for name in names}
        queues = {name: next_documents(participant) for name, participant in participants.items()}
        while working := [name for name in names if queues[name].documents]:
            for name in working:
                document = queues[name].documents[0]
                queues[name] = save_label(participants[name], document, read(name, document))
