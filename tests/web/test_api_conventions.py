"""The conventions of docs/api.md, held against the OpenAPI schema."""

import re

import pytest

from config.schema import SECTIONS, Generator

LONGEST_SUMMARY = 100


@pytest.fixture(scope="module")
def schema():
    return Generator().get_schema()


@pytest.fixture(scope="module")
def operations(schema):
    return {
        operation["operationId"]: operation | {"method": method, "path": path}
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    }


def query(operation):
    return {one["name"]: one for one in operation.get("parameters", ()) if one["in"] == "query"}


def result(schema, operation):
    reference = operation["responses"]["200"]["content"]["application/json"]["schema"]["$ref"]
    return schema["components"]["schemas"][reference.rpartition("/")[2]]["properties"]


def test_operations_are_named_for_their_address_and_what_they_do(operations):
    assert [name for name in operations if not re.fullmatch(r"[a-z]+(_[a-z]+)+", name)] == []
    assert {"projects_list", "rounds_close", "runs_update", "gold_leaderboard_download"} <= operations.keys()
    assert operations["gold_runs_create"]["description"].endswith("Roles: lead, modeller.")


def test_each_operation_has_a_section_and_a_summary_of_its_own(operations):
    assert [name for name, one in operations.items() if not SECTIONS.keys() & one.get("tags", ())] == []
    summaries = {name: one["summary"] for name, one in operations.items()}
    assert {name: text for name, text in summaries.items() if not 0 < len(text) <= LONGEST_SUMMARY} == {}
    assert [name for name, text in summaries.items() if text.startswith("An API route")] == []


def test_every_query_parameter_is_described(operations):
    parameters = [(name, one) for name, operation in operations.items() for one in query(operation).values()]
    assert [(name, one["name"]) for name, one in parameters if not one.get("description")] == []


def test_all_lists_are_paged_alike(schema, operations):
    wrong = []
    for name, operation in operations.items():
        is_json = operation["method"] == "get" and operation["path"].endswith("/")
        fields = result(schema, operation).keys() if is_json else set()
        if "results" in fields and not (name.endswith("_list") and {"count", "next", "previous"} <= fields):
            wrong.append(name)
    assert wrong == []


def test_fields_are_named_alike(schema):
    fields = [
        (component, name, field)
        for component, shape in schema["components"]["schemas"].items()
        for name, field in shape.get("properties", {}).items()
    ]
    assert [
        (component, name)
        for component, name, field in fields
        if name.startswith("is_") or name.endswith("_at") != (field.get("format") == "date-time")
    ] == []


def test_requests_are_closed_to_other_fields_and_replies_may_gain_some(schema):
    shapes = schema["components"]["schemas"]
    closed = {name for name, shape in shapes.items() if shape.get("additionalProperties") is False}
    assert closed == {name for name in shapes if name.endswith("Request")} != set()
