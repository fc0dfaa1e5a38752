from typing import Any

from django import forms

from annotation.documents.passages import place_fields
from annotation.projects.models import Project
from evaluation.gold.forms import version_field
from evaluation.releases.models import LICENCES
from evaluation.splits.models import SplitKind
from evaluation.splits.queries import splits_of


class ReleaseForm(forms.Form):
    licence = forms.ChoiceField(
        choices=LICENCES, required=False, help_text="Check that the texts' own licence allows it."
    )

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        splits = sorted(
            splits_of(project), key=lambda split: (not split.sealed, split.kind != SplitKind.HOLDOUT)
        )
        self.fields["gold"] = version_field(project)
        self.fields["split"] = forms.TypedChoiceField(
            choices=[*((split.number, split.title) for split in splits), ("", "None: all in one file")],
            initial=splits[0].number if splits else "",
            coerce=int,
            empty_value=None,
            required=False,
            help_text="Labels that a release holds can't be sealed later, so seal a test part first.",
        )
        if any(split.sealed for split in splits):
            self.fields["include_sealed"] = forms.BooleanField(
                label="Include the sealed test labels",
                required=False,
                help_text="They then count as seen. Otherwise the test texts go out without them.",
            )
        self.place_fields = place_fields(project)
        self.order_fields(["gold", "split"])
