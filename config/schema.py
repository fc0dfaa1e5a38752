"""How the OpenAPI schema names, files and describes each route."""

import re
from functools import cache
from typing import Any, get_origin

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import is_basic_serializer
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiYamlRenderer, OpenApiYamlRenderer2
from drf_spectacular.utils import Direction, OpenApiParameter
from rest_framework.renderers import JSONRenderer

import config.question_schema  # noqa: F401  Importing it registers it.
from annotation.idempotency.keys import HEADER, LONGEST_KEY
from annotation.projects.access import ProjectView
from annotation.projects.roles import roles_with
from annotation.web.addresses import without_prefix
from annotation.web.api import RefusalBody
from config.result_schema import type_schema
from evaluation.reports.responses import STALE

SECTIONS = {
    "Projects": ("lifecycle", "projects", "dashboard"),
    "Imports and exports": ("imports",),
    "Documents": ("browser", "documents"),
    "Guideline": ("guidelines",),
    "Rounds": ("rounds",),
    "Labelling": ("labels", "desk"),
    "Crowds": ("crowd",),
    "Feedback": ("feedback",),
    "Agreement": ("agreement", "model_agreement"),
    "Ranking": ("ranking",),
    "Quality and review": ("quality", "voiding", "review"),
    "Adjudication": ("adjudication",),
    "Gold and splits": ("gold", "splits"),
    "Runs": ("runs", "learner", "suggestions"),
    "Language models": ("language_models",),
    "Comparing models": ("comparison",),
    "Corpus estimates": ("corpus",),
    "Releases": ("releases",),
    "Moving a project": ("moving",),
    "Erasure": ("erasure",),
    "E-mail": ("mail",),
    "Jobs": ("jobs",),
    "Accounts and installation": ("accounts", "installation"),
}
"""In the order of the workflow, with their stages."""

VERBS = {"PUT": "replace", "PATCH": "update", "DELETE": "delete"}

IDEMPOTENCY_KEY = OpenApiParameter(
    HEADER,
    {"type": "string", "minLength": 1, "maxLength": LONGEST_KEY},
    location=OpenApiParameter.HEADER,
    description="Any text that is new for each write, such as a UUID. "
    "For 24 hours, a repeat with it gets the first answer and changes nothing.",
)


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        """The first sentence of a handler's docstring is its summary. The roles follow the rest."""
        if operation := super().get_operation(*args, **kwargs):
            summary, *rest = re.split(r"(?<=\.)\s+", operation.pop("description", ""), maxsplit=1)
            operation["summary"] = " ".join(summary.split())
            if description := "\n\n".join([*rest, *self._roles()]):
                operation["description"] = description
        return operation

    def get_override_parameters(self) -> list[Any]:
        """Every write takes a key. A GET that can answer with a job is a report, which can be had stale."""
        if self.method != "GET":
            return [IDEMPOTENCY_KEY]
        responses = self.get_response_serializers()
        return [STALE] if isinstance(responses, dict) and 202 in responses else []

    def get_operation_id(self) -> str:
        """The address's words and what is done, as in `rounds_labels_list`. An action is its own verb."""
        address, _, suffix = without_prefix(self.path).removeprefix("/api/v1/").partition(".")
        words = [word for word in address.replace("-", "_").split("/") if word and not word.startswith("{")]
        if words[0] == "projects" and len(words) > 1:
            del words[0]
        if suffix:
            words += ["download"] if suffix.startswith("{") else ["download", *suffix.split(".")]
        elif self.method == "GET":
            words.append("list" if self._is_paged() else "get")
        elif self.method != "POST":
            words.append(VERBS[self.method])
        elif len(words) == 1 or words[-1].endswith("s"):
            words.append("create")
        return "_".join(words)

    def get_tags(self) -> list[str]:
        stage = type(self.view).__module__.split(".")[1]
        return [section for section, stages in SECTIONS.items() if stage in stages]

    def _is_paged(self) -> bool:
        """A report that is a list has `results` too."""
        responses = self.get_response_serializers()
        result = responses.get(200) if isinstance(responses, dict) else responses
        if self._is_list_view():
            return True
        schema = is_basic_serializer(result) and self.resolve_serializer(result, "response").schema
        return bool(schema and "results" in schema.get("properties", {}))

    def _roles(self) -> list[str]:
        if not isinstance(self.view, ProjectView):
            return []
        needs = self.view.to_write if self.method != "GET" and self.view.to_write else self.view.needs
        return [f"Roles: {', '.join(roles_with(needs))}."]

    def _map_basic_serializer(self, serializer: Any, direction: Direction) -> Any:
        shape = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        return shape | {"additionalProperties": False} if direction == "request" else shape

    def _get_response_for_code(self, serializer: Any, *args: Any, **kwargs: Any) -> Any:
        if get_origin(serializer) is list:
            serializer = type_schema(self, serializer)
        return super()._get_response_for_code(serializer, *args, **kwargs)  # type: ignore[no-untyped-call]

    def _get_response_bodies(self, direction: Direction = "response") -> Any:
        refusal = self._get_response_for_code(RefusalBody, "4XX")
        return super()._get_response_bodies(direction) | {"4XX": refusal}


class CompactJson(JSONRenderer):
    """Indented, the schema would be nearly three times as long."""

    media_type = OpenApiJsonRenderer.media_type


RENDERERS = [OpenApiYamlRenderer, OpenApiYamlRenderer2, CompactJson, JSONRenderer]


class Generator(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        return _whole_schema()


@cache
def _whole_schema() -> Any:
    """It takes a second to make, and is the same for everyone."""
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return schema | {"tags": [{"name": section} for section in SECTIONS]}
