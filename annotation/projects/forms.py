from typing import Any

from django import forms
from django.utils.html import format_html

from annotation.projects.models import Project
from annotation.projects.queries import present_members
from annotation.projects.roles import DESCRIPTIONS, Role

DESCRIBED_ROLES = [
    (role, format_html('<span>{}<br><span class="hint">They {}</span></span>', Role(role).label, description))
    for role, description in DESCRIPTIONS.items()
]


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=DESCRIBED_ROLES, initial=Role.ANNOTATOR, widget=forms.RadioSelect)
    note = forms.CharField(
        label="Who is it for?",
        max_length=200,
        required=False,
        help_text="A note to yourself, to tell links apart.",
    )

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        unlinked = present_members(project).filter(account=None)
        if unlinked.exists():
            self.fields["member"] = forms.ModelChoiceField(
                unlinked,
                label="Their name in imported labels",
                required=False,
                empty_label="They have none",
                help_text="Those labels become theirs.",
            )


class ExistingAccountForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.ANNOTATOR)
