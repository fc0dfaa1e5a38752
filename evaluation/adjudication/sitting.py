"""Where an expert is in the queue. The pages carry it along in their query strings."""

from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from annotation.guidelines.queries import find_question, published_questions
from annotation.projects.access import ProjectRequest
from evaluation.adjudication import tasks
from evaluation.adjudication.disputes import FILTERS, Queue, queue_for
from evaluation.agreement.queries import rounds_asking


def asked_question(request: ProjectRequest) -> dict[str, Any]:
    """The `question` that a page is about, by default the first, and the `questions` for its tabs."""
    key = request.GET.get("question") or next(iter(request.project.revisions.latest().questions))
    return {
        "question": find_question(request.project, key),
        "questions": published_questions(request.project).values(),
    }


class Sitting:
    """What an expert is working through, and how they want to see it."""

    def __init__(self, request: ProjectRequest) -> None:
        self.member, self.project, self.asked = request.member, request.project, asked_question(request)
        self.key = self.asked["question"].key
        self.all_rounds = rounds_asking(self.project, self.key)
        chosen = [
            r.number for r in self.all_rounds if r.number and str(r.number) in request.GET.getlist("rounds")
        ]
        self.rounds = chosen if len(chosen) < len(self.all_rounds) else []
        self.show = request.GET.get("show", "") if request.GET.get("show") in FILTERS else "all"
        self.anonymous = "anonymous" in request.GET
        self.snapshot = tasks.disputes.latest(self.member, question=self.key, rounds=self.rounds)

    @property
    def query(self) -> str:
        anonymous = {"anonymous": 1} if self.anonymous else {}
        return "?" + urlencode(
            {"question": self.key, "rounds": self.rounds, "show": self.show, **anonymous}, doseq=True
        )

    def queue(self) -> Queue | None:
        return queue_for(self.member, self.key, self.snapshot.data) if self.snapshot.data else None

    def waiting(self) -> list[int]:
        return queue.showing(self.show) if (queue := self.queue()) else []

    def url(self, document: int | None) -> str:
        """That of a document or, without one, of the queue."""
        if document is None:
            return reverse("adjudication:queue", args=[self.project.slug]) + self.query
        return reverse("adjudication:document", args=[self.project.slug, document]) + self.query


def following(waiting: list[int], document: int) -> int | None:
    """
    >>> following([5, 7, 9], 7), following([5, 7, 9], 9), following([5, 7], 1), following([5], 5)
    (9, 5, 5, None)
    """
    after = waiting.index(document) + 1 if document in waiting else 0
    return next((other for other in waiting[after : after + 1] + waiting[:1] if other != document), None)
