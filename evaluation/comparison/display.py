"""The commands that a page offers for uploading predictions."""

import json
import shlex
from dataclasses import dataclass

from django.urls import reverse

from annotation.projects.access import ProjectRequest
from annotation.web.addresses import public_url
from evaluation.runs.scopes import Scope

FILE = "predictions.jsonl"


@dataclass(frozen=True)
class UploadCommands:
    curl: str
    python: str


def upload_commands(request: ProjectRequest, scope: Scope, gold: int | None = None) -> UploadCommands:
    """For the scope's part of one gold version or, without one, of every question's newest."""
    slug = request.project.slug
    route = reverse("api:runs", args=[slug, gold]) if gold else reverse("api:runs-for-all", args=[slug])
    given = {"model": "my-model", "split": scope.address.split, "part": scope.part}
    fields = {name: value for name, value in given.items() if value}
    form = " ".join(f"-F {name}={value}" for name, value in fields.items())
    arguments = ", ".join(f"{name}={json.dumps(value)}" for name, value in fields.items())
    server = json.dumps(public_url(request, reverse("home")))
    target = f"project.gold({gold})" if gold else "project"
    return UploadCommands(
        curl=f'curl -H "Authorization: Bearer $GOLDSMITH_TOKEN" -H "Prefer: wait=60" {form} -F file=@{FILE} '
        + shlex.quote(public_url(request, route)),
        python="from goldsmith_client import Goldsmith\n"
        f'project = Goldsmith({server}).project("{slug}")\n'
        f'print({target}.submit("{FILE}", {arguments}))',
    )
