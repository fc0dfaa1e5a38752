"""All that the API says of a project, in a form that doesn't depend on its primary keys."""

import io
import re
import zipfile
from itertools import product

from django.db import connection

from evaluation.moving.columns import tables
from tests.whole.crawl import ARGUMENT, query_parameters
from tests.whole.world import all_routes

UNDER_A_PROJECT = "api/v1/projects/<slug:slug>/"
DIFFERENT = re.compile(
    r"members/|invitations/|activity/|export|runs/servers/|.*/(crowd|prompt)/$|next-steps|releases/.*zip"
)
"""These tell of accounts, links and servers, or of the move itself. A release keeps its runs' earlier ids."""
SUFFIXES = {"table": ["jsonl"]}
KEY = re.compile(r"(?<![\w.])\d{9}(?![\w.])")
"""After `set_keys`, no other number looks like this."""


def set_keys(start):
    """From now on, each table's keys are in a range of their own, above `start` million."""
    with connection.cursor() as cursor:
        for place, table in enumerate(table for table in tables() if table.model._meta.auto_field):
            name, last = table.model._meta.db_table, start * 10**6 + place * 10**6
            if connection.vendor == "postgresql":
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, int(last)])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, int(last)])


def places_of_keys(project):
    return {
        str(pk): f'"{table.name} {place}"'
        for table in tables()
        if table.model._meta.auto_field
        for place, pk in enumerate(table.rows_of(project).order_by("pk").values_list("pk", flat=True))
    }


def addresses(project):
    """Each route for each thing in the project. Agreement is asked for each question."""
    numbers = {
        "rounds": project.rounds,
        "work": project.rounds.none(),
        "gold": project.gold_versions,
        "splits": project.splits,
        "releases": project.releases,
        "revisions": project.revisions,
    }
    things = {word: list(rows.values_list("number", flat=True)) for word, rows in numbers.items()}
    for word in ("runs", "threads", "adjudications"):
        things[word] = list(getattr(project, word).order_by("pk").values_list("pk", flat=True)[:12])
    questions = list(project.revisions.latest().questions)
    for route, view in all_routes():
        path = route.removeprefix(UNDER_A_PROJECT)
        if path == route or not path or DIFFERENT.match(path) or not hasattr(view.cls, "get"):
            continue
        choices = [
            SUFFIXES.get(argument["kind"], []) if argument["name"] == "suffix" else things.get(word, [])
            for argument, word in zip(
                ARGUMENT.finditer(path), re.findall(r"([\w-]*)[/.]<", path), strict=True
            )
        ]
        asked = questions if path.endswith(("/agreement/", "/ranking/")) else questions[:1]
        takes_question = any(each["name"] == "question" for each in query_parameters(route))
        queries = [f"?question={key}" for key in asked] if takes_question else [""]
        for *arguments, query in product(*choices, queries):
            yield ARGUMENT.sub("{}", path).format(*arguments) + query


def figures(lead, more=(), every_route=True):
    """The status and text at each address. A key that isn't the project's own stays as it is."""
    project = lead.member.project
    places = places_of_keys(project)

    def plain(text):
        text = re.sub(r'"(computed_at|url)":"[^"]*"', "", text).replace(f"/{project.slug}/", "/SLUG/")
        return KEY.sub(lambda key: places.get(key[0], key[0]), text)

    found = {}
    for address in [*(addresses(project) if every_route else ()), *more]:
        response = lead.client.get(lead.route(address), headers={"Prefer": "wait=60"})
        content = response.getvalue()
        if content.startswith(b"PK"):  # A zip has the time at which it was made.
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
        found[plain(address)] = response.status_code, plain(content.decode(errors="replace"))
    return found


def differences(before, after):
    """By address, both texts around the place where they part."""
    found = {}
    for address in before.keys() | after.keys():
        texts = [str(side.get(address)) for side in (before, after)]
        if texts[0] != texts[1]:
            at = next((at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
            found[address] = [text[max(0, at - 60) : at + 40] for text in texts]
    return found
