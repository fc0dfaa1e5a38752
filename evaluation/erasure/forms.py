from typing import Any

from django import forms
from django.http import QueryDict

from evaluation.erasure.results import Labels, PersonChoices


class PersonChoicesForm(forms.Form):
    labels = forms.TypedChoiceField(
        label="Their labels",
        choices=Labels.choices,
        coerce=Labels,
        initial=Labels.KEEP,
        widget=forms.RadioSelect,
        help_text="With a pseudonym every figure stays. Without the labels, agreement is computed anew.",
    )
    mentions = forms.BooleanField(
        label="Also replace the name where people have typed it",
        required=False,
        initial=True,
        help_text="In the guideline, comments and replies. Turn this off if the name is also a word.",
    )

    @property
    def choices(self) -> PersonChoices:
        return PersonChoices(self.cleaned_data["labels"], self.cleaned_data["mentions"])


class PersonForm(PersonChoicesForm):
    name = forms.CharField(
        max_length=150, help_text="A member, a former one, a name in imported labels, or a Prolific id."
    )

    field_order = ["name"]


class DocumentsForm(forms.Form):
    ids = forms.CharField(
        label="Their ids", strip=False, widget=forms.Textarea({"rows": 6}), help_text="One on each line."
    )
    filter = forms.CharField(required=False, widget=forms.HiddenInput)
    copies = forms.BooleanField(
        label="Also erase other documents that have the same text", required=False, initial=True
    )

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        if self["filter"].value():
            del self.fields["ids"]

    @property
    def selection(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given["filter"]:
            return {"filter": dict(QueryDict(given["filter"]).lists()), "copies": given["copies"]}
        ids = [line.strip() for line in given["ids"].split("\n") if line.strip()]
        return {"ids": ids, "copies": given["copies"]}


class ConfirmationForm(forms.Form):
    new_lead = forms.CharField(
        label="The username of the new lead", help_text="They will see all labels, sealed ones too."
    )
    confirm = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, data: QueryDict | None, *, phrase: str, needs_lead: bool) -> None:
        super().__init__(data)
        self.fields["confirm"].label = f"Type “{phrase}” to confirm"
        if not needs_lead:
            del self.fields["new_lead"]
