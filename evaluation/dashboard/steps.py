"""The next steps that the overview suggests."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse

from annotation.feedback.models import Thread
from annotation.guidelines.models import Draft
from annotation.guidelines.queries import find_question
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.question_types import Question
from annotation.results import Internal
from annotation.rounds.models import Round
from annotation.rounds.progress import Completion, completions, is_exhausted
from annotation.rounds.proposal import any_unlabelled
from annotation.web.components import counted
from evaluation.adjudication.disputes import queue_for
from evaluation.adjudication.tasks import disputes
from evaluation.agreement.queries import measured_questions, withheld_numbers
from evaluation.agreement.results import RoundSummary
from evaluation.agreement.tasks import trend_report, trends_report
from evaluation.gold.blindness import gold_is_withheld
from evaluation.gold.queries import newest_versions
from evaluation.runs.models import RunSource
from evaluation.scoring import has_agreement, has_estimate, has_gold


@dataclass(frozen=True)
class NextStep:
    title: str
    reason: str
    url: str
    """The page on which it is done."""
    needs: Internal[Permission] = Permission.MANAGE


def overview_question(project: Project, key: str | None) -> Question:
    """The question with this key. Without one, the first that has agreement."""
    revision = project.revisions.latest()
    return find_question(project, key or next(iter(measured_questions(revision) or revision.questions)))


class ProjectStatus:
    """A project's rounds, agreement, disputes and gold, as a member may see them.

    `rounds` and `trend` are those of one question. All else is of the whole codebook.
    """

    def __init__(self, member: Member, question_key: str) -> None:
        self.member, self.project = member, member.project
        rounds = self.project.rounds.select_related("revision").order_by("-number")
        self.progress = completions(list(rounds))
        self.measured = [round for round in self.progress if not round.practice]
        self.rounds = [round for round in self.measured if question_key in round.revision.questions]
        revision = self.project.revisions.latest()
        self.gold_keys = {key for key, question in revision.questions.items() if has_gold(question)}
        self.gold_rounds = [r for r in self.measured if self.gold_keys.intersection(r.revision.questions)]
        self.versions = [one for one in newest_versions(self.project) if one.question_key in self.gold_keys]
        self.gold = max(self.versions, key=lambda version: version.created_at, default=None)
        self.withheld, self.gold_is_withheld = withheld_numbers(member), gold_is_withheld(member)
        has_labels = any(self.progress[round].labels for round in self.measured)
        self.questions = measured_questions(revision)
        self.trend = self.trends = None
        if has_labels and has_agreement(find_question(self.project, question_key)):
            self.trend = trend_report.latest(
                member, question=question_key, withheld=self.withheld, brief=True
            )
        if has_labels and len(self.questions) > 1:
            self.trends = trends_report.latest(member, withheld=self.withheld)
        self.disputes = disputes.latest(member, rounds=[]) if self.gold_rounds else None

    @property
    def is_current(self) -> bool:
        """False while the worker is computing figures that could change the steps."""
        return not any(
            snapshot and snapshot.is_refreshing for snapshot in (self.trend, self.trends, self.disputes)
        )

    def steps(self) -> list[NextStep]:
        """The steps that the member may take, the most pressing first."""
        if self.project.archived_at:
            return []
        found = [*self._setup_steps(), *self._labelling_steps(), *self._revision_steps(), *self._gold_steps()]
        found += self._corpus_steps()
        return [step for step in found if self.member.may(step.needs)]

    def _setup_steps(self) -> Iterator[NextStep]:
        if self.progress or self.gold:
            return
        if not self.project.documents.exists():
            if self.project.reply_fields:
                reason = "From a file of prompts, systems and their replies."
                yield NextStep("Make pairs of replies", reason, self._url("imports:replies"))
            yield NextStep(
                "Import documents", "The project has no texts to label yet.", self._url("imports:documents")
            )
            reason = "If you have some already, their agreement is a minute away."
            yield NextStep("Import labels made elsewhere", reason, self._url("imports:labels"))
        if self.project.members.allowed_to(Permission.LABEL).count() < 2:
            yield NextStep(
                "Invite annotators", "Agreement takes at least two people.", self._url("projects:members")
            )
        if self.project.documents.exists():
            reason = "About 50 documents, each labelled by several people, show where the guideline fails."
            yield NextStep("Open a first round", reason, self._url("rounds:create"))

    def _labelling_steps(self) -> Iterator[NextStep]:
        if waiting := Thread.objects.readable_by(self.member).filter(state="waiting").count():
            title = f"Reply to {counted(waiting, 'question')}"
            yield NextStep(title, "Annotators are waiting to hear from you.", self._url("feedback:list"))
        for round, done in self.progress.items():
            if round.is_open:
                yield from self._open_round_steps(round, done)

    def _open_round_steps(self, round: Round, done: Completion) -> Iterator[NextStep]:
        url = self._url("rounds:detail", round.number)
        tally = f"It has {done.labels:,} of {counted(done.wanted, 'label')}."
        if is_exhausted(round):
            if any(later.is_open and later.requires == round.number for later in self.progress):
                return  # Newcomers to that round still need this practice.
            reason = (
                "All its labels are in." if done.share == 1 else f"{tally} Nobody is left to give the rest."
            )
            yield NextStep(f"Close round {round.number}", reason, url)
            return
        if self.member.participations.at_work().filter(round=round, last_label_at=None).exists():
            desk = self._url("desk:round", round.number)
            yield NextStep(
                f"Label in round {round.number}", "You are one of its annotators.", desk, Permission.LABEL
            )
        yield NextStep(f"See round {round.number}'s progress", tally, url, Permission.REVIEW)

    def _revision_steps(self) -> Iterator[NextStep]:
        """The steps after a round is closed: revise the guideline and try it, or label the rest."""
        newest = next(iter(self.measured), None)
        if newest is None or newest.closed_at is None:
            return
        revision = self.project.revisions.latest()
        if Draft.objects.filter(project=self.project).exists():
            reason = "It has changes that annotators can't see until you publish them."
            yield NextStep("Finish the guideline's draft", reason, self._url("guidelines:edit"))
        elif revision != newest.revision:
            reason = "No round has been labelled under it, so nobody knows yet how it is understood."
            yield NextStep(f"Try revision {revision.number} in a round", reason, self._url("rounds:create"))
        elif not self.gold or self.gold.created_at < newest.closed_at:
            yield from self._agreement_steps()

    def _agreement_steps(self) -> Iterator[NextStep]:
        if self.withheld:
            return
        figures = self._latest_figures()
        targets = {summary.question: self.project.target_of(summary.question) for summary, _ in figures}
        has_target = self.project.target is not None or bool(self.project.question_targets)
        below = [s for s, value in figures if (target := targets[s.question]) is not None and value < target]
        weak = below if has_target else [summary for summary, value in figures if value < 1]
        if weak:
            yield self._revising_step(weak, is_below_target=has_target)
            if has_target:
                return
        if any_unlabelled(self.project):
            met = any(target is not None for target in targets.values())
            reason = "Agreement has reached your target." if met else "Once agreement is good enough."
            url = self._url("rounds:create") + "?source=unlabelled&size="
            yield NextStep("Label the rest", f"{reason} Some documents have no label yet.", url)
            if not has_target:
                reason = "Then this page can tell you when the guideline is good enough."
                yield NextStep("Set a target for agreement", reason, self._url("lifecycle:settings"))

    def _latest_figures(self) -> list[tuple[RoundSummary, float]]:
        """The latest main figure of each question that is still asked, the lowest first."""
        if self.trends and self.trends.data:
            trends = [trend for trend in self.trends.data.worst_first if trend.question in self.questions]
        else:
            trends = [self.trend.data] if self.trend and self.trend.data and not self.trends else []
        latest = filter(None, (trend.latest for trend in trends))
        return [(summary, summary.main.value) for summary in latest if summary.main.value is not None]

    def _revising_step(self, weak: list[RoundSummary], *, is_below_target: bool) -> NextStep:
        worst = weak[0]
        reason = f"Round {worst.round}'s disagreements show what to revise."
        if is_below_target:
            where = f" on {counted(len(weak), 'question')}" if self.trends else ""
            reason = f"Agreement is below your target{where}. {reason}"
        route = "agreement:questions" if len(weak) > 1 else "agreement:disagreements"
        query = None if len(weak) > 1 else {"question": worst.question}
        url = reverse(route, args=[self.project.slug, worst.round], query=query)
        return NextStep("Find what the guideline leaves open", reason, url, Permission.REVIEW)

    def _gold_steps(self) -> Iterator[NextStep]:
        if self.gold_is_withheld:
            return
        closed = [round.closed_at for round in self.gold_rounds if round.closed_at]
        build, several = self._url("gold:build"), len(self.gold_keys) > 1
        if self.gold is None:
            if closed:
                yield from self._adjudication_steps()
                each = "document and question" if several else "document"
                yield NextStep("Build gold", f"Turn the labels into one answer for each {each}.", build)
            return
        since = self.gold.created_at
        newest = "the newest gold" if several else f"version {self.gold.number}"
        if closed and max(closed) > since:
            yield from self._adjudication_steps()
            yield NextStep("Build gold again", f"A round was closed after {newest}.", build)
            return
        if self.project.adjudications.changed_since(since).filter(question_key__in=self.gold_keys).exists():
            yield NextStep("Build gold again", f"{newest.capitalize()} lacks the latest decisions.", build)
        elif closed and several and len(self.versions) == 1:
            reason = f"Only one of {len(self.gold_keys)} questions has gold."
            yield NextStep("Build gold for all questions", reason, build)
        if not self.project.runs.filter(question_key__in=self.gold_keys, scores__isnull=False).exists():
            reason = "Upload its predictions, and see how it compares."
            yield NextStep("Score a model", reason, self._url("runs:upload"))
        if not self.project.releases.exists():
            reason = "One zip holds the gold, the labels, the guideline and a methods paragraph."
            yield NextStep("Make a release", reason, self._url("releases:list"))
        if closed:
            yield from self._adjudication_steps()

    def _corpus_steps(self) -> Iterator[NextStep]:
        keys = [key for key, question in self.questions.items() if has_estimate(question)]
        runs = self.project.runs.filter(question_key__in=keys, withdrawn_at=None)
        for_a_benchmark = {"source": RunSource.UPLOAD, "scores__isnull": False}
        if runs.exclude(**for_a_benchmark).exists() and any_unlabelled(self.project):
            reason = "People's labels on a random sample correct the model's own counts."
            yield NextStep("Estimate what the corpus contains", reason, self._url("corpus:estimate"))

    def _adjudication_steps(self) -> Iterator[NextStep]:
        if self.disputes is None or self.disputes.data is None:
            return
        if waiting := len(queue_for(self.member, self.disputes.data).waiting):
            reason = "An expert's decision counts above any vote."
            url, noun = self._url("adjudication:queue"), "disputed document" if self.trends else "dispute"
            yield NextStep(f"Decide {counted(waiting, noun)}", reason, url, Permission.REVIEW)

    def _url(self, route: str, *args: object) -> str:
        return reverse(route, args=[self.project.slug, *args])
