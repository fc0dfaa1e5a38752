"""Fetches all that one person can get: every route of the URL configuration, and every link in a page."""

import io
import re
import zipfile
from functools import cache
from itertools import product
from urllib.parse import urlencode

from django.urls import path, resolve
from drf_spectacular.generators import SchemaGenerator

from evaluation.reports.files import SUFFIXES
from tests.whole.world import all_routes, walk

ARGUMENT = re.compile(r"<(?P<kind>\w+):(?P<name>\w+)>")
OUTSIDE_PROJECTS = ("", "jobs/<uuid:pk>/", "jobs/<uuid:pk>/progress/", "api/v1/projects/", "api/v1/jobs/")
BY_CHANCE = re.compile(
    r"""
    \d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d[.\d]* | D:\d{14} | \b\d\d?:\d\d\b | \bat=[\d.]+  # Times
    | "now":\ \d{13} | \bnow\b | \w+\s(second|minute)s?(\sago)? | :\d{10}\b | (?<=data-owner=")\d+\ \d{10}
    | [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}  # Jobs
    | \bdata-id="\d{16}"  # A clarification is known by its time
    | \b[mp][0-9a-f]{10}\b  # The parts of a chart
    | ((X-CSRFToken|csrfToken)":\ |name="(csrfmiddlewaretoken|idempotency_key)"\ value=)"[^"]+"
    """,
    re.VERBOSE,
)


@cache
def query_parameters(route):
    """The query parameters that an API route declares for reading."""
    generator = SchemaGenerator(patterns=[path(route, dict(all_routes())[route])])
    (methods,) = generator.get_schema(public=True)["paths"].values()
    return [each for each in methods.get("get", {}).get("parameters", []) if each["in"] == "query"]


def queries(route, values, bases):
    """Each of `bases` with what the route requires; and the first with each value of each other parameter."""
    if not route.startswith("api/"):
        return bases, []
    parameters = {each["name"]: each for each in query_parameters(route)}
    required = {name: values[name][0] for name, each in parameters.items() if each.get("required")}
    found = [required | {name: base[name] for name in base if name in parameters} for base in bases]
    varied = []
    for name, each in parameters.items():
        flag = ["true"] if each["schema"].get("type") == "boolean" else None
        choices = each["schema"].get("items", each["schema"]).get("enum")
        varied += [found[0] | {name: value} for value in choices or flag or values.get(name, [])]
    return found, varied


def addresses(things, values, bases):
    """Each route for each of its things: the route, its addresses with `bases`, and their variations.

    `things` has the arguments for paths, by the word before them. `values` has those for query strings.
    """
    for route, _ in all_routes():
        if not ("<slug:slug>" in route or route in OUTSIDE_PROJECTS or route == "api/v1/jobs/<uuid:pk>/"):
            continue
        choices, formats = [], [None]
        for argument in ARGUMENT.finditer(route):
            word = re.findall(r"[\w-]+", ARGUMENT.sub("", "home/" + route[: argument.start()]))[-1]
            if argument["kind"] in SUFFIXES:
                formats = list(SUFFIXES[argument["kind"]])
            elif argument["kind"] == "uuid":
                choices.append(things["jobs"] if word == "jobs" else things["jobs"][:1])
            else:
                choices.append(things.get(argument["name"]) or things.get(word) or [1])
        pattern, (asked, varied) = "/" + ARGUMENT.sub("{}", route), queries(route, values, bases)
        plain = [*product(formats[:1], asked)]
        variations = [*product(formats[:1], varied), *product(formats[1:], asked[:1])]
        for arguments in product(*choices):
            urls = (
                [f"{pattern.format(*arguments, suffix)}?{urlencode(query)}" for suffix, query in some]
                for some in (plain, variations)
            )
            yield route, *urls


def readable(content):
    """A response's content as text, with archives unpacked, less what differs from one moment to the next."""
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return "\n".join(name + readable(archive.read(name)) for name in archive.namelist())
    return BY_CHANCE.sub("", content.decode(errors="backslashreplace"))


def crawl(person, things, values, bases, *, varied=True):
    """The status and content of each address. A job is named by its place in `things`.

    Of the things that a route forbids, only the first is tried with every parameter and format.
    Unless it is `varied`, none is.
    """
    seen, forbidding = {}, set()

    def note(url, response, content):
        name = BY_CHANCE.sub("", url)
        for place, job in enumerate(things["jobs"]):
            name += f" (job {place})" if str(job) in url else ""
        seen[name] = (response.status_code, readable(content))

    @cache
    def fetch(url):
        client = person.client if resolve(url.partition("?")[0]).namespace == "api" else person.browser
        response = client.get(url, headers={"Prefer": "wait=60"}, follow=True)
        note(url, response, response.getvalue())
        return response.status_code

    for route, plain, variations in addresses(things, values, bases):
        if set(map(fetch, plain)) == {403}:
            if route in forbidding:
                continue
            forbidding.add(route)
        for url in variations if varied else ():
            fetch(url)
    for url, response, content in walk(person.browser, person.url("")):
        if not url.startswith("/account/"):  # Its tokens are drawn by chance.
            note(url, response, content)
    return seen


def unreached(seen):
    """The routes under a project at which a crawl only ever asked for the wrong thing, or for nothing."""
    answered = {
        resolve(url.partition("?")[0]).route
        for url, (status, _) in seen.items()
        if url.startswith("/") and " (job " not in url and status in (200, 403, 405)
    }
    routes = (route for route, _ in all_routes() if "<slug:slug>" in route and "<uuid:" not in route)
    return [route for route in routes if route not in answered]
