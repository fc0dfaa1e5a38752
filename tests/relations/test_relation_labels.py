"""Saving relations, and reading and writing them in tables."""

import json

import pytest
from django.core.management import call_command

from annotation.files.writers import FORMATS
from annotation.projects.models import Project
from tests.client import json_lines
from tests.relations.study import (
    ANNA,
    BOTH,
    LINKS,
    LIVES,
    NAMES,
    ONE,
    ROME,
    TEXT,
    ULM,
    VISITS,
    codes,
    import_labels,
    link,
    span,
)
from tests.wizard import Wizard


def stored(cast, round=1):
    return [{key: row[key] for key in BOTH} for row in cast.lead.rows(f"rounds/{round}/labels.jsonl")]


def test_a_label_links_only_its_own_spans(cast):
    cast.add_documents({"d": TEXT})
    cast.open_round()
    for wrong in (VISITS, link(ANNA, "lives_in", ROME | {"category": "person"})):
        refusal = cast.ana.post("rounds/1/labels/", 400, document="d", answers=ONE | {"links": [wrong]})
        assert codes(refusal) == ["span_not_marked"]
    cast.ana.post("rounds/1/labels/", document="d", answers=BOTH | {"links": [VISITS, LIVES, VISITS]})
    assert stored(cast) == [BOTH]


@pytest.mark.parametrize("answers", [ONE | {"links": [VISITS]}, {"links": [LIVES]}])
def test_a_file_links_only_the_spans_of_the_same_label(cast, answers):
    assert codes(import_labels(cast, {"d": {"ana": answers}}, expect=400)) == ["span_not_marked"]


def test_relations_are_added_to_a_round_of_spans_and_go_with_a_replaced_span(cast):
    import_labels(cast, {"d": {"ana": {"names": BOTH["names"]}}})
    stray = {"links": [link(ANNA, "visits", span(5, 10, "place"))]}
    assert codes(import_labels(cast, {"d": {"ana": stray}}, round=1, expect=400)) == ["span_not_marked"]
    import_labels(cast, {"d": {"ana": {"links": [LIVES, VISITS]}}}, round=1)
    assert stored(cast) == [BOTH]
    import_labels(cast, {"d": {"ana": {"names": [ANNA, ROME]}}}, round=1, options={"labels": "replace"})
    assert stored(cast) == [ONE]


def test_the_ends_are_read_as_the_spans_are(cast):
    anna, rome = [3, 7, "PER"], [17, 21, "Place"]
    answers = {"names": [anna, rome], "links": [{"from": anna, "to": rome, "label": "Lives_in"}]}
    options = {"offsets": "utf16", "categories": {"names": {"PER": "person"}}}
    import_labels(cast, {"d": {"ana": answers}}, text=f"🙂 {TEXT}", options=options)
    assert stored(cast)[0]["links"] == [link(span(2, 6, "person"), "lives_in", span(16, 20, "place"))]


@pytest.mark.long
@pytest.mark.parametrize("suffix", FORMATS)
def test_exports_import_unchanged(cast, make_cast, suffix):
    import_labels(cast, {"d": {"ana": BOTH, "ben": ONE}, "e": {"ana": {"names": [ULM], "links": []}}})
    for layout in ("long", "wide"):
        other = make_cast([NAMES, LINKS], slug=layout)
        file = cast.lead.download(f"rounds/1/labels.{suffix}?layout={layout}")
        other.lead.upload("rounds/import/", file, f"labels.{suffix}")
        assert stored(other) == stored(cast)


def test_a_file_alone_makes_a_project_and_a_report(cast, tmp_path, capsys):
    rows = [
        {"id": "d", "text": TEXT, "annotator": who, "links": answers["links"], "names": answers["names"]}
        for who, answers in (("ana", BOTH), ("ben", ONE))
    ]
    content = json_lines(rows)[1]
    Wizard(cast.lead, "/new-project/from-labels/", content, "labels.jsonl").confirm(name="From a file")
    questions = Project.objects.get(name="From a file").revisions.get().questions
    assert [(one.type, one.over) for one in questions.values()] == [("spans", ""), ("relations", "names")]

    (tmp_path / "labels.jsonl").write_bytes(content)
    call_command("agreement", str(tmp_path / "labels.jsonl"), "--json")
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["f1_shared_spans"]["value"] == 1
