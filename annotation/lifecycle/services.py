from collections.abc import Sequence

from django.db import IntegrityError, transaction

from annotation.accounts.models import Account
from annotation.errors import Invalid, quote
from annotation.guidelines.services import publish_revision
from annotation.projects.models import Member, Project
from annotation.projects.roles import Role
from annotation.question_types import Question


@transaction.atomic
def create_project(
    account: Account,
    *,
    slug: str,
    name: str,
    guideline: str,
    questions: Sequence[Question],
    description: str = "",
    target: float | None = None,
    simulated: bool = False,
) -> Member:
    """A project with its first revision. Returns its lead."""
    try:
        project = Project.objects.create(
            slug=slug, name=name, description=description, target=target, simulated=simulated
        )
    except IntegrityError:
        raise Invalid(f"Another project has the address {quote(slug)}.", field="slug") from None
    lead = project.members.create(account=account, name=account.username, role=Role.LEAD)
    lead.record("created the project")
    publish_revision(lead, guideline=guideline, questions=questions)
    return lead
