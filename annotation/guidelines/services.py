from collections.abc import Sequence

from django.db import transaction

from annotation.errors import Invalid, quote
from annotation.guidelines.models import Revision
from annotation.projects.models import Member
from annotation.question_types import Question, dump_questions


@transaction.atomic
def publish_revision(
    lead: Member, *, guideline: str, questions: Sequence[Question], summary: str = ""
) -> Revision:
    project = lead.project
    number = project.next_number(project.revisions)
    types = {q.key: q.type for earlier in project.revisions.all() for q in earlier.questions.values()}
    for question in questions:
        if types.get(question.key, question.type) != question.type:
            raise Invalid(
                f"The question {quote(question.key)} can't change its type, or its earlier answers would "
                "lose their meaning. Add a question with another key.",
                field="questions",
            )
    lead.record(f"published revision {number}")
    return project.revisions.create(
        number=number,
        guideline=guideline,
        questions_json=dump_questions(questions),
        summary=summary,
        author=lead,
    )
