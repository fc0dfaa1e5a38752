import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.utils.html import format_html

from annotation.accounts.forms import NewAccountForm
from annotation.accounts.models import validate_address
from annotation.errors import quote
from annotation.projects.models import LONGEST_NOTE, Invitation, Project
from annotation.projects.queries import present_members
from annotation.projects.roles import DESCRIPTIONS, Role
from annotation.web.name_search import MOST_IN_A_MENU

MOST_INVITEES = 200
ADDRESS_IN_A_LINE = re.compile(r"<?([^\s<>,;]*@[^\s<>,;]*)>?")
DESCRIBED_ROLES = [
    (role, format_html('<span>{}<br><span class="hint">They {}</span></span>', Role(role).label, description))
    for role, description in DESCRIPTIONS.items()
]


class JoiningForm(forms.Form):
    """A base form with a field for the newcomer's name in imported labels, if the project has any."""

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        unlinked = present_members(project).filter(account=None)
        if count := unlinked.count():
            typed: dict[str, Any] = {"to_field_name": "name", "widget": forms.TextInput}
            moved = unlinked.filter(had_account=True).exists()
            self.fields["member"] = forms.ModelChoiceField(
                unlinked,
                label="Their name before the move" if moved else "Their name in imported labels",
                required=False,
                empty_label="They have none",
                help_text="Its labels and runs become theirs." if moved else "Those labels become theirs.",
                error_messages={"invalid_choice": "No imported labels without an account have that name."},
                **(typed if count > MOST_IN_A_MENU else {}),
            )


@dataclass(frozen=True)
class Invitee:
    name: str = ""
    email: str = ""


def read_invitee(line: str) -> Invitee:
    """A name, an address, or both in either order. Without a mail server, every line is a name."""
    addresses = ADDRESS_IN_A_LINE.findall(line) if settings.MAIL_SERVER else []
    if not addresses:
        return Invitee(line)
    if len(addresses) > 1:
        raise forms.ValidationError("Put each address on its own line.")
    try:
        validate_address(addresses[0])
    except forms.ValidationError:
        raise forms.ValidationError(f"{quote(addresses[0])} isn't an e-mail address.") from None
    return Invitee(ADDRESS_IN_A_LINE.sub("", line).strip(' ,;"'), addresses[0])


class InvitationForm(JoiningForm):
    role = forms.ChoiceField(choices=DESCRIBED_ROLES, initial=Role.ANNOTATOR, widget=forms.RadioSelect)
    names = forms.CharField(
        label="Who is it for?",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="A name on each line gives a link for each. Each is offered their name as a username.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.MAIL_SERVER:
            self.fields["names"].help_text = (
                "One person on each line. An address, as in “Ana ana@example.org”, is mailed its invitation. "
                "A name alone gives you a link to pass on."
            )

    def clean_names(self) -> list[Invitee]:
        names = [" ".join(line.split()) for line in self.cleaned_data["names"].splitlines() if line.strip()]
        if len(names) > MOST_INVITEES:
            raise forms.ValidationError(f"Invite {MOST_INVITEES} people at a time, or fewer.")
        if any(len(name) > LONGEST_NOTE for name in names):
            raise forms.ValidationError(
                f"Put each name on its own line, in {LONGEST_NOTE} characters at most."
            )
        return [read_invitee(name) for name in names] or [Invitee()]

    def clean(self) -> None:
        if self.cleaned_data.get("member") and len(self.cleaned_data.get("names", ())) > 1:
            self.add_error("member", "A name in imported labels can go to one person only.")


class ExistingAccountForm(JoiningForm):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.ANNOTATOR)


class NewcomerForm(NewAccountForm):
    def __init__(self, invitation: Invitation, **kwargs: Any) -> None:
        super().__init__(initial={"username": proposed_username(invitation)}, **kwargs)
        if invitation.email and settings.MAIL_SERVER:
            self.fields["own_address"] = forms.BooleanField(
                label=f"{invitation.email} is my own address",
                required=False,
                initial=True,
                help_text="It gets notices, and can reset your password. Untick this if it isn't yours.",
            )


def proposed_username(invitation: Invitation) -> str:
    """The name that the invitation is made out to, as a username; empty if it can't be one."""
    name = invitation.note or invitation.invitee
    username = "_".join(re.sub(r"[,'’()]", "", name).split())
    return username if re.search(UnicodeUsernameValidator.regex, username) else ""
