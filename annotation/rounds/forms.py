import re
from dataclasses import asdict
from typing import Any

import msgspec
from django import forms
from django.http import QueryDict

from annotation.documents.queries import field_names
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.rounds.by_run import runs_of
from annotation.rounds.design import FROM_A_ROUND, Filter, Order, RoundDesign, SampleSource
from annotation.rounds.gold_form import GoldOptions
from annotation.rounds.proposal import propose_round
from annotation.rounds.queries import able_to_label
from annotation.rounds.suggestion_form import SuggestionOptions
from annotation.web.schema import LARGEST_INTEGER

RARELY_CHANGED = ("overlap_percent", "cap", "stratify_by", "seed")
MOST_BOXES = 50


class NameLines(forms.Textarea):
    """A list of names, one on each line."""

    def format_value(self, value: Any) -> str:
        return "\n".join(value or ())

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        lines = (line.strip() for text in data.getlist(name) for line in text.split("\n"))
        return [line for line in lines if line]


class RoundSettingsForm(forms.Form):
    name = forms.CharField(max_length=200)
    cap = forms.IntegerField(
        label="Most documents for one annotator",
        min_value=1,
        max_value=LARGEST_INTEGER,
        required=False,
        help_text="If empty, whoever finishes their share goes on with the others'.",
    )


class RoundForm(RoundSettingsForm, GoldOptions, SuggestionOptions):
    source = forms.ChoiceField(label="Draw from", choices=SampleSource.choices, widget=forms.RadioSelect)
    round = forms.TypedChoiceField(label="The earlier round", coerce=int, empty_value=None, required=False)
    ids = forms.CharField(
        label="Ids",
        required=False,
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
        help_text="One on each line, such as a column from a spreadsheet.",
    )
    filter = forms.CharField(required=False, widget=forms.HiddenInput)
    size = forms.IntegerField(label="How many", min_value=1, required=False, help_text="Leave empty for all.")
    method = forms.ChoiceField(label="Which of them", required=False)
    order = forms.TypedChoiceField(label="Give them", choices=Order.choices, empty_value=None, required=False)
    stratify_by = forms.ChoiceField(
        label="Sample in proportion to",
        required=False,
        help_text="Each value of this metadata field gets its fair share.",
    )
    seed = forms.IntegerField(
        min_value=0, max_value=LARGEST_INTEGER, help_text="The same seed draws the same sample."
    )
    crowd = forms.BooleanField(label="A crowd, such as Prolific's, will come by a link", required=False)
    annotators = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    overlap = forms.IntegerField(
        label="Annotators per document", min_value=1, help_text="Agreement needs two or more."
    )
    overlap_percent = forms.IntegerField(
        label="Documents with several labels, in %",
        min_value=0,
        max_value=100,
        help_text="The rest get one, which saves work in a large round.",
    )

    def __init__(self, project: Project, **kwargs: Any) -> None:
        rounds = list(project.rounds.filter(practice=False).order_by("-number"))
        able = list(able_to_label(project).order_by("name"))
        proposed = asdict(propose_round(project, able))
        defaults = proposed | proposed["sample"] | {"overlap_percent": 100}
        initial = kwargs.pop("initial", {})
        if initial.get("filter"):
            defaults |= {"source": SampleSource.SELECTION, "size": None}
        if isinstance(initial.get("annotators"), str):
            initial = initial | {"annotators": [initial["annotators"]]}
        super().__init__(initial=defaults | initial, **kwargs)
        self.project = project
        self.has_many_people = len(able) > MOST_BOXES
        self._offer_annotators(able)
        self._set_choices("round", [(earlier.number, earlier.title) for earlier in rounds])
        self._set_choices("stratify_by", [("", "No field"), *((name, name) for name in field_names(project))])
        if not project.passages:
            self._set_choices("order", [(order, order.label) for order in Order if order != Order.READING])
        if not rounds:
            self._set_choices("source", [(s, s.label) for s in (SampleSource.ALL, SampleSource.SELECTION)])
        self._offer_runs(initial)
        self.offer_gold(project)
        self.offer_suggestions(project)
        # A team's first round seldom has listed ids or a crowd, so those are among the rare fields.
        self.is_plain = len(able) > 1 and not (rounds or self.gold_versions or self.given_filter)

    @property
    def given_filter(self) -> Filter | None:
        """The search that the form was opened with, from its query string."""
        query = QueryDict(self["filter"].value() or "")
        return {name: values if values[1:] else values[0] for name, values in query.lists()} or None

    def clean_ids(self) -> list[str]:
        """A single line that is no id is taken for several."""
        ids = [line.strip() for line in self.cleaned_data["ids"].split("\n") if line.strip()]
        if len(ids) == 1 and not self.project.documents.filter(key=ids[0]).exists():
            return re.findall(r"[^\s,;]+", ids[0])
        return ids

    @property
    def rare_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in RARELY_CHANGED]

    @property
    def rare_fields_changed(self) -> bool:
        rare = (*RARELY_CHANGED, "source", "crowd") if self.is_plain else RARELY_CHANGED
        return self.is_bound and any(name in self.changed_data for name in rare)

    def _offer_annotators(self, able: list[Member]) -> None:
        """A box for each member or, among many, a list of names, which `check_design` checks."""
        if not self.has_many_people:
            people = [(m.name, f"{m} ({m.role})" if m.may(Permission.REVIEW) else m.name) for m in able]
            self._set_choices("annotators", people)
            return
        boxes = self.fields["annotators"]
        self.fields["annotators"] = forms.Field(
            widget=NameLines({"rows": 4, "spellcheck": "false"}),
            required=boxes.required,
            error_messages=boxes.error_messages,
            help_text="Tick them above, or paste their names, one on each line.",
        )

    def _offer_runs(self, initial: dict[str, str]) -> None:
        """Each choice is a field of the sample with a run's id. Other pages propose one as `by_run=ID`."""
        runs = runs_of(self.project)
        offers = runs.offers()
        for name in ("by_run", "least_sure_of"):
            if (id := initial.get(name, "")).isdecimal() and len(id) < 10:
                self.initial["method"] = f"{name}:{id}"
                offers += [offer for offer in runs.offers(int(id)) if offer not in offers]
        equal, unsure = (
            "At random, as many from each category predicted by",
            "Not at random: the least sure of",
        )
        choices = [
            *((f"by_run:{one.id}", f"{equal} {one.title}") for one in offers if one.has_strata),
            *((f"least_sure_of:{one.id}", f"{unsure} {one.title}") for one in offers if one.has_confidence),
        ]
        self.has_runs = bool(choices)
        self._set_choices("method", [("", "At random"), *choices])
        if not self.has_runs:
            self.fields["size"].help_text = "Drawn at random. Leave empty for all."

    def design(self) -> RoundDesign:
        """The form's fields have the names of the design's and the sample's."""
        data = self.with_suggestions(self.with_gold(self.cleaned_data))
        data = data | {"overlap_share": data.get("overlap_percent", 100) / 100}
        if data["crowd"]:
            data["annotators"] = []
        if data["source"] not in FROM_A_ROUND:
            data["round"] = None
        if data["source"] != SampleSource.SELECTION:
            data |= {"ids": None, "filter": None}
        elif self.given_filter:
            data |= {"ids": None, "filter": self.given_filter}
        else:  # The form hides the size, lest its proposal cut the list short.
            data |= {"filter": None, "size": None, "method": ""}
        if data.get("method"):
            name, id = data["method"].split(":")
            data[name] = int(id)
        return msgspec.convert(data | {"sample": data}, RoundDesign)
