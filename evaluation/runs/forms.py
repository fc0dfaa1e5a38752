from typing import Any

from django import forms

from annotation.files.options import ENCODINGS, Options
from evaluation.gold.models import GoldVersion
from evaluation.runs.models import LONGEST_NAME, Kind
from evaluation.runs.parameters import LARGEST_SEED
from evaluation.runs.reading import Submission
from evaluation.runs.scopes import every_scope


class RunForm(forms.Form):
    model = forms.CharField(
        label="Model", max_length=LONGEST_NAME, help_text="Runs with the same name are of the same model."
    )
    documents = forms.ChoiceField(
        label="Documents", help_text="The file needs a prediction for each of them that is in gold."
    )
    file = forms.FileField(label="Predictions", help_text="A table with the columns id and label.")
    seed = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=LARGEST_SEED,
        help_text="Optional. Several seeds are averaged; a run with the same seed replaces the earlier one.",
    )
    kind = forms.ChoiceField(label="The labels are", choices=Kind, initial=Kind.LABELS, required=False)
    encoding = forms.ChoiceField(choices=ENCODINGS, required=False)
    beyond_scale = forms.BooleanField(label="Score numbers outside the scale too", required=False)

    def __init__(self, gold: GoldVersion, **options: Any) -> None:
        super().__init__(**options)
        self.scopes = {scope.address.query: scope for scope in every_scope(gold)}
        self.fields["documents"].choices = [(key, scope.title) for key, scope in self.scopes.items()]  # type: ignore[attr-defined]

    def submission(self) -> Submission:
        given = self.cleaned_data
        return Submission(
            scope=self.scopes[given["documents"]].address,
            model=given["model"],
            seed=given["seed"],
            kind=given["kind"] or Kind.LABELS.value,
            beyond_scale=given["beyond_scale"],
            options=Options(encoding=given["encoding"] or "utf-8"),
        )
