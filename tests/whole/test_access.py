"""Every route against every kind of visitor. `access.toml` has the rules; a route without one fails."""

import re
import tomllib
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client

from annotation.feedback.models import Reply, Thread
from annotation.imports.queries import document_imports
from annotation.labels.models import Label
from annotation.lifecycle.services import create_project
from annotation.question_types import parse_questions
from evaluation.adjudication.models import Adjudication
from tests.cast import TONE, Person
from tests.whole.world import all_routes, furnish

ROUTES = dict(all_routes())
RULES = {
    route.replace("P/", "projects/<slug:slug>/").removeprefix("/"): rule
    for rule in tomllib.loads(Path(__file__).with_name("access.toml").read_text())["rule"]
    for route in rule["routes"]
}
ROLES = {"lead": "lea", "expert": "eve", "annotator": "ana", "modeller": "mo"}
SECRET = "Confidential"


def methods(route):
    view = getattr(ROUTES[route], "cls", None)
    return [name for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name)] or [
        "get",
        "post",
    ]


def address(route, project, slug):
    """The route, filled with the ids of things in this project."""
    rows = {
        "adjudications": Adjudication.objects.all(),
        "clarifications": Reply.objects.all(),
        "feedback": Thread.objects.all(),
        "imports": document_imports(project),
        "invitations": project.invitations,
        "jobs": project.jobs,
        "labels": Label.objects.filter(annotator__name="ana"),
        "members": project.members.filter(name="ben"),
        "runs": project.runs,
        "threads": Thread.objects.all(),
    }

    def fill(match):
        before, kind, name = match["before"], match["kind"], match["name"]
        if kind == "uuid":
            return project.jobs.first().pk
        if name in ("pk", "id", "label", "document"):
            return rows.get(before, project.documents).first().pk
        if name == "number":
            return 3 if before == "work" else 1
        return {"table": "csv", "paper": "csv", "chart": "svg", "int": 2}.get(kind) or {"slug": slug}.get(
            name, "ben"
        )

    argument = re.compile(r"(?P<lead>(?P<before>[\w-]*)[/.]?)<(?P<kind>\w+):(?P<name>\w+)>")
    return "/" + argument.sub(lambda match: f"{match['lead']}{fill(match)}", route)


def attempt(client, method, url):
    """The response, with whatever it changed undone. The reports that a GET has computed stay."""
    with transaction.atomic():
        response = getattr(client, method)(url)
        response.body = response.getvalue().decode(errors="replace")
        transaction.set_rollback(method != "get")
    return response


@pytest.fixture
def cast(cast):
    furnish(cast, word=lambda name: f"{SECRET} {name}")
    return cast


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert sorted(ROUTES.keys() ^ RULES.keys()) == []


@pytest.mark.slow
def test_every_route_keeps_its_rule(cast):
    people = {role: Person(name) for role, name in ROLES.items()} | {"outsider": cast.outsider}
    wrong = []
    for route, rule in RULES.items():
        url, is_api = address(route, cast.project, "study"), route.startswith("api/")
        for method in methods(route):
            allowed = rule["read"] if method == "get" else rule.get("write", rule["read"])
            stranger = attempt(Client(), method, url)
            turned_away = stranger.status_code == 401 or stranger.get("Location", "").startswith(
                "/sign-in/?next"
            )
            if turned_away == (allowed == "anyone") or SECRET in stranger.body:
                wrong.append((method, url, "nobody", stranger.status_code))
            if allowed in ("anyone", "accounts"):
                continue
            for role, person in people.items():
                response = attempt(person.client if is_api else person.browser, method, url)
                if role in allowed:
                    fine = response.status_code < 500 and "Your role, " not in response.body
                else:
                    refusal = 404 if role == "outsider" and "<slug:slug>" in route else 403
                    fine = response.status_code in (refusal, 405) and (
                        role != "outsider" or SECRET not in response.body
                    )
                if not fine:
                    wrong.append((method, url, role, response.status_code))
    assert wrong == []


@pytest.mark.long
def test_the_lead_of_another_project_gets_nothing_with_this_ones_ids(cast):
    rival = Person("otto", "rival")
    create_project(rival.account, slug="rival", name="Rival", guideline="", questions=parse_questions([TONE]))
    wrong = []
    for route, rule in RULES.items():
        if re.search(r":(pk|id|label|document|job|name)>", route) and rule["read"] != []:
            url = address(route, cast.project, "rival")
            for method in methods(route):
                response = attempt(rival.client if route.startswith("api/") else rival.browser, method, url)
                if response.status_code not in (400, 404, 405) or SECRET in response.body:
                    wrong.append((method, url, response.status_code))
    assert wrong == []
