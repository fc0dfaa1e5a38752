from collections.abc import Sequence
from typing import Any

from django import forms

from annotation.projects.models import Member, Project
from annotation.web.schema import LARGEST_INTEGER
from evaluation.language_models import recipes
from evaluation.language_models.models import DEFAULT_PARALLEL, LONGEST_URL, MOST_PARALLEL, ModelServer
from evaluation.language_models.serializers import LONGEST_KEY
from evaluation.language_models.services import ModelJob
from evaluation.runs.forms import RunOrderForm, set_choices
from evaluation.runs.models import LONGEST_NAME
from evaluation.runs.without_gold import predictable


class ServerSettingsForm(forms.Form):
    key = forms.CharField(
        label="API key",
        required=False,
        max_length=LONGEST_KEY,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="If the server wants one. It is never shown again, and is in no backup.",
    )
    drop_key = forms.BooleanField(label="Use no key any more", required=False)
    parallel = forms.IntegerField(
        label="Requests at a time",
        initial=DEFAULT_PARALLEL,
        min_value=1,
        max_value=MOST_PARALLEL,
        help_text="For each job.",
    )
    for_all = forms.BooleanField(
        label="Every project may use it",
        initial=True,
        required=False,
        help_text="Anyone with an account can make a project. Untick this for a server that charges.",
    )
    projects = forms.MultipleChoiceField(
        label="Only these", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, server: ModelServer | None = None, **options: Any) -> None:
        super().__init__(**options)
        slugs = Project.objects.order_by("slug").values_list("slug", flat=True)
        set_choices(self, "projects", [(slug, slug) for slug in slugs if ":" not in slug])
        if server:
            own = [project.slug for project in server.projects.all()]
            self.initial = {"parallel": server.parallel, "for_all": server.for_all, "projects": own}
        if server and server.has_key:
            self.fields["key"].help_text = "Leave empty to keep the one that is stored."
        if not (server and server.needs_key):
            del self.fields["drop_key"]

    def settings(self) -> dict[str, Any]:
        given = self.cleaned_data
        key = {"key": given["key"]} if given["key"] or given.get("drop_key") else {}
        return {
            "parallel": given["parallel"],
            "projects": None if given["for_all"] else given["projects"],
            **key,
        }


class NewServerForm(ServerSettingsForm):
    name = forms.SlugField(max_length=50, help_text="What leads choose it by, such as institute-gpu.")
    url = forms.CharField(
        label="Address",
        max_length=LONGEST_URL,
        help_text="What stands before /chat/completions, as the worker reaches it: http://localhost:11434/v1 "
        "for Ollama, http://localhost:8080/v1 for llama.cpp.",
    )


class LanguageModelForm(RunOrderForm):
    server = forms.ChoiceField(label="Server")
    server_model = forms.CharField(
        label="Model", max_length=recipes.LONGEST_MODEL, help_text="As the server knows it, such as qwen3:8b."
    )
    question = forms.ChoiceField(label="Questions", required=False)
    instructions = forms.CharField(
        label="Further instructions",
        required=False,
        max_length=recipes.LONGEST_INSTRUCTIONS,
        widget=forms.Textarea({"rows": 3}),
        help_text="Optional. The model reads them after the guideline, and annotators don’t.",
    )
    model = forms.CharField(
        label="Name of the run", max_length=LONGEST_NAME, required=False, help_text="By default, the model’s."
    )
    temperature = forms.FloatField(initial=0, min_value=0, max_value=recipes.MOST_TEMPERATURE)
    max_tokens = forms.IntegerField(
        label="Most tokens in a reply",
        initial=recipes.DEFAULT_TOKENS,
        min_value=1,
        max_value=recipes.MOST_TOKENS,
        help_text="With the model’s reasoning.",
    )
    seed = forms.IntegerField(
        required=False, min_value=0, max_value=LARGEST_INTEGER, help_text="Another seed asks anew."
    )

    def __init__(self, member: Member, servers: Sequence[ModelServer], **options: Any) -> None:
        super().__init__(member, **options)
        set_choices(self, "server", [(server.name, f"{server.name} ({server.url})") for server in servers])
        questions = predictable(member.project.revisions.latest())
        set_choices(self, "question", [("", "All"), *((one.key, one.name) for one in questions)])
        if len(questions) == 1:
            del self.fields["question"]

    @staticmethod
    def values_of(model_job: ModelJob) -> dict[str, Any]:
        """The fields that order the same again."""
        using, order, sample = model_job.using, model_job.order, model_job.order.sample
        drawn = {"source": sample.source.value, "round": sample.round, "size": sample.size}
        return (
            vars(using)
            | drawn
            | {
                "server_model": using.model,
                "model": "" if order.model == using.model else order.model,
                "question": order.question,
                "ids": "\n".join(sample.ids or ()),
            }
        )

    def clean(self) -> None:
        given = self.cleaned_data
        given["model"] = given.get("model") or given.get("server_model", "")[:LONGEST_NAME]

    def using(self) -> recipes.Using:
        names = ("server", "instructions", "temperature", "max_tokens", "seed")
        given = self.cleaned_data
        return recipes.Using(model=given["server_model"], **{name: given[name] for name in names})
