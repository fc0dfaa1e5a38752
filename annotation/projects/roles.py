"""Who may do what."""

from enum import Enum

from django.db import models


class Role(models.TextChoices):
    LEAD = "lead"
    EXPERT = "expert"
    ANNOTATOR = "annotator"
    MODELLER = "modeller"


class Permission(Enum):
    """Each value completes the sentence "Your role doesn't let you…"."""

    READ = "see this project"
    LABEL = "label documents"
    REVIEW = "see everyone's labels"
    BENCHMARK = "see gold and models"
    UPLOAD_RUNS = "upload predictions"
    MANAGE = "manage this project"


PERMISSIONS: dict[str, set[Permission]] = {
    Role.LEAD: set(Permission),
    Role.EXPERT: {Permission.READ, Permission.LABEL, Permission.REVIEW, Permission.BENCHMARK},
    Role.ANNOTATOR: {Permission.READ, Permission.LABEL},
    Role.MODELLER: {Permission.READ, Permission.BENCHMARK, Permission.UPLOAD_RUNS},
}

DESCRIPTIONS: dict[str, str] = {
    Role.ANNOTATOR: "Annotators label documents, and see nobody else's answers.",
    Role.EXPERT: "Experts see everyone's labels and decide disputes. They may also label.",
    Role.MODELLER: "Modellers download gold and upload predictions.",
    Role.LEAD: "Leads run the project: guideline, members, rounds and gold.",
}


def roles_with(permission: Permission) -> list[str]:
    return [role for role, permissions in PERMISSIONS.items() if permission in permissions]
