from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from annotation.errors import Invalid, Problem
from annotation.labels.models import Label
from annotation.rounds.models import Round

KINDS = {
    "current": ("Current labels", Q(current=True)),
    "skipped": ("Skips", Q(current=True, skipped=True)),
    "unsure": ("Marked unsure", Q(current=True, unsure=True)),
    "commented": ("With a comment", Q(current=True) & ~Q(comment="")),
    "late": ("Late", Q(late=True)),
    "all": ("All, with history", Q()),
}


class LabelFilter(forms.Form):
    """The query string of a round's labels, in the page and in the API."""

    show = forms.ChoiceField(choices=[(kind, title) for kind, (title, _) in KINDS.items()], required=False)

    def __init__(self, round: Round, query: Mapping[str, Any]) -> None:
        super().__init__(query)
        names = round.participants.order_by("member__name").values_list("member__name", flat=True)
        choices = [("", "Everyone"), *((name, name) for name in names)]
        self.fields["annotator"] = forms.ChoiceField(choices=choices, required=False)

    def apply(self, labels: QuerySet[Label]) -> QuerySet[Label]:
        if not self.is_valid():
            raise Invalid(Problem(str(errors[0]), field=name) for name, errors in self.errors.items())
        if name := self.cleaned_data["annotator"]:
            labels = labels.filter(annotator__name=name)
        return labels.filter(KINDS[self.cleaned_data["show"] or "current"][1])
