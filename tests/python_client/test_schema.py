"""Every call in the client's source, held against the OpenAPI schema."""

import ast
import re
from inspect import get_annotations
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from drf_spectacular.generators import SchemaGenerator

import goldsmith_client
from goldsmith_client import Project
from goldsmith_client.resources import Resource

SOURCE = Path(goldsmith_client.__file__).parent
PROJECT = "projects/{}/"
METHODS = {"pages": "get", "table": "get", "download": "get", "upload": "post"}
REPORTS = {
    "Agreement": "RoundAgreementReported",
    "Comparison": "PairedComparisonReported",
    "CorpusEstimate": "CorpusEstimateReported",
    "CrowdLink": "LinkDetails",
    "Gold": "VersionSummary",
    "Ranking": "RankingReported",
    "Release": "ReleaseSummary",
    "Round": "RoundDetails",
    "Run": "RunDetails",
    "Split": "SplitSummary",
}


@pytest.fixture(scope="module")
def schema():
    return SchemaGenerator().get_schema(public=True)


def prefixes(name):
    """What a class's `api` and `_parent` put before a route."""
    if name == "Goldsmith":
        return {"api": ""}
    if name in {kind.__name__ for kind in Project.__mro__}:
        return {"api": PROJECT}
    own = getattr(goldsmith_client, name)._route
    parent = {"CrowdLink": f"{PROJECT}rounds/{{}}/", "Job": ""}.get(name, PROJECT)
    return {"api": parent + own.lstrip("/"), "_parent": parent}


def literal(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    return ast.literal_eval(node)


def names_in(node):
    """The names that a call or a dict spells out, each with those under it. A caller's `**` has none."""
    if isinstance(node, ast.IfExp):
        return names_in(node.body) | names_in(node.orelse)
    if isinstance(node, ast.Dict):
        return {key.value: names_in(value) for key, value in zip(node.keys, node.values, strict=True) if key}
    found = {}
    for keyword in getattr(node, "keywords", ()):
        found |= {keyword.arg: names_in(keyword.value)} if keyword.arg else names_in(keyword.value)
    return found


def calls():
    """Each call's place, verb, route and names."""
    for path in sorted(SOURCE.glob("*.py")):
        classes = [node for node in ast.parse(path.read_text()).body if isinstance(node, ast.ClassDef)]
        for kind, node in ((one, inner) for one in classes for inner in ast.walk(one)):
            match node:
                case ast.Call(
                    ast.Attribute(ast.Attribute(ast.Name("self"), "api" | "_parent" as owner), verb)
                ):
                    if verb != "wait" and kind.name != "Resource":
                        route = literal(node.args[0])
                        route = route[1:] if route.startswith("/") else prefixes(kind.name)[owner] + route
                        yield f"{path.name}:{node.lineno}", verb, route, names_in(node)


def fields_of(shape, schema):
    """An object's properties, through references and alternatives."""
    if "$ref" in shape:
        return fields_of(schema["components"]["schemas"][shape["$ref"].rpartition("/")[2]], schema)
    fields = dict(shape.get("properties", {}))
    for other in (*shape.get("allOf", ()), *shape.get("oneOf", ())):
        fields |= fields_of(other, schema)
    return fields


def unknown_fields(names, shape, schema):
    fields = fields_of(shape, schema)
    for name, inner in names.items():
        yield from unknown_fields(inner, fields[name], schema) if name in fields else [name]


def problems(verb, route, names, schema):
    route, _, query = route.partition("?")
    path = f"/api/v1/{route}{'.{}' if verb == 'table' else ''}"
    operations = {re.sub(r"{\w+}", "{}", key): value for key, value in schema["paths"].items()}
    method = METHODS.get(verb, verb)
    if (operation := operations.get(path, {}).get(method)) is None:
        return [f"no route {method} {path}"]
    parameters = {one["name"]: one for one in operation.get("parameters", ())}
    asked, body = set(parse_qs(query)), {}
    if method in ("get", "delete"):
        asked |= set(names) | ({"page_size"} if verb == "pages" else set())
    else:
        body = names | ({"file": {}} if verb == "upload" else {})
    found = [f"no parameter {name}" for name in asked - parameters.keys()]
    if verb == "table" and not {"jsonl", "parquet"} <= set(parameters["suffix"]["schema"]["enum"]):
        found.append("no table")
    kind = "multipart/form-data" if verb == "upload" else "application/json"
    shape = operation.get("requestBody", {}).get("content", {}).get(kind, {}).get("schema", {})
    return found + [f"no field {name}" for name in unknown_fields(body, shape, schema)]


@pytest.mark.long
def test_every_route_parameter_and_field_is_in_the_schema(schema):
    found = {place: problems(*call, schema) for place, *call in calls()}
    assert len(found) > 100
    assert {place: wrong for place, wrong in found.items() if wrong} == {}


def test_the_check_finds_what_is_wrong(schema):
    assert problems("delete", "projects/", {}, schema) == ["no route delete /api/v1/projects/"]
    assert problems("table", f"{PROJECT}documents", {"parts": {}}, schema) == ["no parameter parts"]
    assert problems("post", f"{PROJECT}runs/", {"using": {"lerner": {}}}, schema) == ["no field lerner"]


def test_the_fields_that_a_class_declares_are_in_the_schema(schema):
    for name in [*REPORTS, "Job", "Project", "Revision"]:
        kind = getattr(goldsmith_client, name)
        fields = schema["components"]["schemas"][REPORTS.get(name, name)]["properties"]
        assert get_annotations(kind).keys() <= fields.keys(), name
        assert not fields.keys() & set(dir(kind)), f"A method of {name} hides a field."


def test_the_manual_names_every_method():
    manual = (SOURCE.parents[1] / "docs/python.md").read_text()
    exported = [getattr(goldsmith_client, name) for name in goldsmith_client.__all__]
    for kind in (
        goldsmith_client.Goldsmith,
        *(one for one in exported if Resource in getattr(one, "__mro__", ())),
    ):
        for name in (name for name in dir(kind) if not name.startswith("_")):
            assert re.search(rf"`{name}(\(\))?`", manual), name
            assert getattr(kind, name).__doc__, name
