from typing import Any

from django import forms
from django.utils.text import Truncator

from annotation.feedback.models import LONGEST_MESSAGE, Thread
from annotation.guidelines.models import Revision
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission


def message_field(label: str) -> forms.CharField:
    return forms.CharField(label=label, max_length=LONGEST_MESSAGE, widget=forms.Textarea({"rows": 3}))


class AskForm(forms.Form):
    text = message_field("Your question about the guideline")


class ReplyForm(forms.Form):
    text = message_field("Your reply")

    def __init__(self, member: Member, thread: Thread, **options: Any) -> None:
        super().__init__(**options)
        if member.may(Permission.MANAGE) and thread.round:
            self.fields["clarifies"] = forms.BooleanField(
                required=False,
                label=f"Post it to everyone in round {thread.round.number}, as a clarification",
                help_text="They see your reply, but not the question, its author or its document.",
            )


class RevisionField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, revision: Revision) -> str:
        return Truncator(f"Revision {revision.number}: {revision.summary}".removesuffix(": ")).chars(60)


class ResolveForm(forms.Form):
    def __init__(self, project: Project, **options: Any) -> None:
        super().__init__(**options)
        self.fields["revision"] = RevisionField(
            project.revisions.order_by("-number"),
            to_field_name="number",
            required=False,
            empty_label="None was needed",
            label="The revision that answers it",
        )
