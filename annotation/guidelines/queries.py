from collections.abc import Collection, Iterable
from datetime import datetime
from functools import lru_cache

from django.http import Http404
from django.utils.functional import cached_property

from annotation.accounts.models import Account
from annotation.errors import Invalid, quote
from annotation.guidelines.content import DraftContent, DraftQuestion, read_draft_questions
from annotation.guidelines.models import Draft, Revision
from annotation.projects.models import Project
from annotation.projects.queries import memberships
from annotation.question_types import Example, Question, Value


def get_revision(project: Project, number: int) -> Revision:
    try:
        return project.revisions.select_related("author").get(number=number)
    except Revision.DoesNotExist:
        raise Http404(f"The guideline has no revision {number}.") from None


@lru_cache(maxsize=32)
def remembered_questions(revision_id: int, created_at: datetime) -> dict[str, Question]:
    """A revision's questions, which a process reads once: that takes longer than the rest of a save.

    `created_at` tells apart two revisions with one id, as there can be before and after a restore.
    """
    return Revision.objects.only("questions_json").get(pk=revision_id).questions


def content_of(revision: Revision) -> DraftContent:
    return DraftContent(
        revision.guideline.replace("\r\n", "\n"), read_draft_questions(revision.questions_json)
    )


def draft_content(project: Project) -> DraftContent:
    """The draft's content or, while there is no draft, the newest revision's."""
    if draft := Draft.objects.filter(project=project).first():
        return DraftContent(draft.guideline, read_draft_questions(draft.questions_json))
    return content_of(project.revisions.latest())


def projects_to_copy(account: Account, besides: Project | None = None) -> list[Project]:
    """Those whose guideline the account may read."""
    return [member.project for member in memberships(account) if member.project != besides]


def published_questions(project: Project) -> dict[str, Question]:
    """Every question that was ever asked, as it was last worded."""
    return {key: q for r in project.revisions.defer("guideline") for key, q in r.questions.items()}


def question_histories(project: Project) -> list[DraftQuestion]:
    """For each question ever published: its `last` version, and all the `categories` that it has had."""
    histories: dict[str, DraftQuestion] = {}
    for questions in project.revisions.values_list("questions_json", flat=True):
        for question in questions:
            earlier = histories.get(question["key"], {}).get("categories", [])
            categories = {category["key"]: category for category in (*earlier, *question["categories"])}
            histories[question["key"]] = {"last": question, "categories": list(categories.values())}
    return list(histories.values())


def find_question(project: Project, key: str | None = None) -> Question:
    """The newest version of a question. Where there is only one question, `key` can be left out."""
    revisions = list(project.revisions.defer("guideline").order_by("-number"))
    return next((r for r in revisions if key in r.questions), revisions[0]).question(key)


def question_with_replies(project: Project, key: str) -> Question:
    """The newest revision's question that compares replies and has this key or, without one, is first."""
    for question in project.revisions.latest().with_replies:
        if key in ("", question.key):
            return question
    named = f" {quote(key)}" if key else ""
    raise Invalid(
        f"The guideline has no question{named} that compares replies.", field="question", code="no_preference"
    )


def lineage(revision: Revision, question_key: str) -> list[Question]:
    """The questions that a question depends on, from the top down, and then itself."""
    question = revision.question(question_key)
    return [*(lineage(revision, question.ask_if.question) if question.ask_if else []), question]


def prerequisites(revision: Revision, question_key: str) -> list[Question]:
    """As `lineage`, and with the questions that any of those are over."""
    needed = {question_key}
    for question in reversed(revision.questions.values()):
        if question.key in needed:
            needed.update(question.depends_on)
    return [question for key, question in revision.questions.items() if key in needed]


def key_mapping(question_key: str, old: Revision, new: Revision) -> dict[str, str]:
    """Maps the category keys of an old revision to a newer one's, through merges.

    Those that are retired are absent, and so are those that now have children, since nobody can choose them.
    """
    histories = {category.key: [category.key] for category in old.question(question_key).categories}
    between = Revision.objects.filter(project_id=old.project_id, number__gt=old.number, number__lt=new.number)
    later = [r.questions[question_key] for r in between.defer("guideline") if question_key in r.questions]
    for question in (*later, new.question(question_key)):
        meanings = _meanings(question)
        for history in histories.values():
            # The earliest key that the question knows wins, so a merge that was undone leaves no trace.
            key = next((key for key in history if key in meanings), None)
            if key is not None:
                del history[history.index(key) + 1 :]
                if meanings[key] != key:
                    history.append(meanings[key])
    return {original: history[-1] for original, history in histories.items() if history[-1] in meanings}


class AnswerMapping:
    """Maps answers to a question from an old revision's categories to a newer one's.

    Relations hold categories of their spans too, and those are mapped with them.
    """

    def __init__(self, question_key: str, old: Revision, new: Revision) -> None:
        self.question = old.question(question_key)
        self.keys = key_mapping(question_key, old, new)
        self._underlying = AnswerMapping(self.question.over, old, new) if self.question.over else None

    def retired(self, value: Value) -> list[tuple[Question, str]]:
        """The keys in an answer that have no equivalent, each with its question."""
        own = [(self.question, key) for key in self.question.keys_in(value) if key not in self.keys]
        return own + (
            self._underlying.retired(self.question.underlying_answer(value)) if self._underlying else []
        )

    def __call__(self, value: Value) -> Value:
        """The answer in the newer categories. Those that are `retired` stay as they are."""
        if self._underlying:
            value = self.question.rekey_underlying(value, self._underlying._all_keys)
        return self.question.rekey(value, self._all_keys)

    @cached_property
    def _all_keys(self) -> dict[str, str]:
        return {key: self.keys.get(key, key) for key in self.question.paths}


def _meanings(question: Question) -> dict[str, str]:
    """Maps each category's own key, and the keys merged into it, to its key."""
    return {key: category.key for category in question.categories for key in (category.key, *category.merges)}


def examples_of(project: Project, *, with_draft: bool = True) -> set[Example]:
    """The examples of every revision, and of the draft."""
    stored = list(project.revisions.values_list("questions_json", flat=True))
    if with_draft:
        stored += Draft.objects.filter(project=project).values_list("questions_json", flat=True)
    return {
        Example(example["text"], example.get("document"))
        for questions in stored
        for question in questions
        for category in question.get("categories", ())
        for example in category.get("examples", ())
    }


def example_ids(project: Project) -> set[str]:
    """The documents that a revision or the draft shows as examples: their answers are given away."""
    return {example.document for example in examples_of(project) if example.document}


def example_ids_in(questions: Iterable[Question]) -> set[str]:
    examples = (one for each in questions for category in each.all_categories for one in category.examples)
    return {example.document for example in examples if example.document}


def example_texts(project: Project, examples: Collection[Example]) -> list[str]:
    """The texts whose answers these examples give away: their own, and their documents' whole ones."""
    documents = project.documents.filter(key__in={one.document for one in examples if one.document})
    return [*(example.text for example in examples), *documents.values_list("text", flat=True)]
