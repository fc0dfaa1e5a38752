from dataclasses import fields
from typing import Any

from django import forms

from annotation.documents.queries import field_names
from annotation.guidelines.queries import example_ids
from annotation.projects.models import Project
from annotation.projects.roles import Permission
from annotation.rounds.models import Sample, Source
from annotation.rounds.sampling import unlabelled
from annotation.rounds.services import RoundDesign
from annotation.web.schema import LARGEST_INTEGER

PILOT_SIZE = 50


class RoundSettingsForm(forms.Form):
    name = forms.CharField(max_length=200)
    cap = forms.IntegerField(
        label="Most for one annotator",
        min_value=1,
        max_value=LARGEST_INTEGER,
        required=False,
        help_text="Without a cap, whoever finishes their share can go on with the others'.",
    )


class RoundForm(RoundSettingsForm):
    source = forms.ChoiceField(label="Draw from", choices=Source.choices, widget=forms.RadioSelect)
    round = forms.TypedChoiceField(label="The earlier round", coerce=int, empty_value=None, required=False)
    size = forms.IntegerField(label="How many", min_value=1, required=False, help_text="Leave empty for all.")
    stratify_by = forms.ChoiceField(
        label="Keep the proportions of",
        required=False,
        help_text="The sample mirrors the documents in this field.",
    )
    seed = forms.IntegerField(
        min_value=0, max_value=LARGEST_INTEGER, help_text="The same seed draws the same sample."
    )
    annotators = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, error_messages={"required": "Choose at least one annotator."}
    )
    overlap = forms.IntegerField(
        label="Annotators per document", min_value=1, help_text="Agreement needs two or more."
    )
    overlap_percent = forms.IntegerField(
        label="On what % of documents", min_value=0, max_value=100, help_text="The rest get one label."
    )

    def __init__(self, project: Project, **kwargs: Any) -> None:
        rounds = list(project.rounds.order_by("-number"))
        able = list(project.members.allowed_to(Permission.LABEL).order_by("name"))
        annotators = [member.name for member in able if not member.may(Permission.REVIEW)]
        number = rounds[0].number + 1 if rounds and rounds[0].number else 1
        fresh = unlabelled(project, project.documents.exclude(key__in=example_ids(project)))
        defaults = {
            "name": f"Round {number}",
            "source": Source.UNLABELLED if rounds and fresh.exists() else Source.ALL,
            "size": PILOT_SIZE,
            "seed": number,
            "annotators": annotators or [member.name for member in able],
            "overlap": min(3, len(annotators or able)),
            "overlap_percent": 100,
        }
        super().__init__(initial=defaults | kwargs.pop("initial", {}), **kwargs)
        self._offer(
            "annotators", [(m.name, m.name if m.name in annotators else f"{m} ({m.role})") for m in able]
        )
        self._offer("round", [(earlier.number, f"{earlier.number}: {earlier.name}") for earlier in rounds])
        self._offer("stratify_by", [("", "Nothing"), *((name, name) for name in field_names(project))])
        self.has_earlier_rounds = bool(rounds)

    def _offer(self, name: str, choices: list[tuple[Any, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def design(self) -> RoundDesign:
        data = self.cleaned_data | {"source": Source(self.cleaned_data["source"])}
        if data["source"] in (Source.ALL, Source.UNLABELLED):
            data["round"] = None
        return RoundDesign(
            name=data["name"],
            annotators=data["annotators"],
            overlap=data["overlap"],
            overlap_share=data["overlap_percent"] / 100,
            cap=data["cap"],
            sample=Sample(**{field.name: data[field.name] for field in fields(Sample)}),
        )
