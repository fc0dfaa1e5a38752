"""Who may pack a project, what its file lacks, and how people get their work back."""

import re
from urllib.parse import urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotation.jobs.models import Upload
from annotation.projects.models import Project
from tests.cast import PREFERENCE, Person
from tests.crowd.people import Visitor
from tests.moving.study import Parts, answers, bring_in, export


def members(lead):
    return {one["name"]: (one["username"], one["role"]) for one in lead.get("members/")["results"]}


def test_members_arrive_without_accounts_whatever_their_names(cast, file):
    lead = bring_in(cast.lead, file)
    assert (lead.slug, lead.member.name) == ("study-2", "lea (2)")
    assert members(lead) == {
        "lea (2)": ("lea", "lead"),
        "lea": (None, "lead"),
        "eve": (None, "expert"),
        "mo": (None, "modeller"),
        **dict.fromkeys(["ana", "ben", "cy", "di"], (None, "annotator")),
    }
    Person("ana", lead.slug).get("", 404)
    assert "Modeller before the move" in lead.page("members/")
    assert "brought the project in from the file" in lead.page("activity/")


def test_a_modeller_gets_the_seal_and_the_spent_budget_back(cast, file):
    lead = bring_in(cast.outsider, file)
    lead.post("members/", username="mo", role="modeller", member="mo")
    there = Person("mo", lead.slug)
    assert sum(row.get("label") is not None for row in there.rows("gold/1/items.jsonl")) == 18
    run = there.get(f"runs/{there.member.project.runs.get(model='sure').pk}/")
    assert (run["sealed"], run["test_runs_left"]) == (True, 1)


def test_an_expert_who_comes_back_as_a_modeller_is_known_to_have_seen_the_labels(cast, file):
    lead = bring_in(cast.outsider, file)
    lead.post("members/", username="eve", role="modeller", member="eve")
    assert Person("eve", lead.slug).member.earlier_roles == ["expert"]


def test_that_is_still_known_when_their_name_is_chosen_at_the_second_try(cast):
    cast.lead.patch("members/eve/", role="modeller")
    lead = bring_in(cast.outsider, export(cast.lead))
    lead.post("members/", username="eve", role="modeller")
    lead.delete("members/eve (2)/")
    lead.post("members/", username="eve", role="modeller", member="eve")
    assert "expert" in Person("eve", lead.slug).member.earlier_roles


def test_reopening_a_round_keeps_those_who_have_yet_to_return(cast):
    cast.add_documents(2)
    cast.open_round()
    cast.lead.post("rounds/1/close/")
    lead = bring_in(cast.outsider, export(cast.lead))
    lead.post("rounds/1/reopen/")
    lead.post("members/", username="ana", role="annotator", member="ana")
    assert Person("ana", lead.slug).post("rounds/1/next/")["next"]


def test_names_that_only_the_first_release_told_apart_and_a_free_address_stay(make_cast):
    cast = make_cast(slug="NER_Study")
    cast.project.members.create(name="\uff41\uff4e\uff41", role="annotator")
    file = export(cast.lead)
    Project.objects.update(slug="earlier")
    lead = bring_in(cast.outsider, file)
    assert lead.slug == "NER_Study"
    assert {"ana", "\uff41\uff4e\uff41"} <= {member.name for member in lead.member.project.members.all()}


def test_a_crowd_can_be_let_back_in(cast, file):
    lead = bring_in(cast.outsider, file)
    name = lead.member.project.members.get(crowd_member__prolific_pid="p1").name
    link = lead.post(f"rounds/5/crowd/participants/{name}/return-link/")["url"]
    assert len(Visitor(urlsplit(link).path).agree().label(answer=answers)) == 1


def test_deleting_a_round_keeps_those_who_had_an_account(cast):
    cast.add_documents(2)
    cast.open_round(annotators=["lea"], overlap=1)
    cast.lead.post("rounds/1/close/")
    lead = bring_in(cast.outsider, export(cast.lead))
    lead.delete("rounds/1/")
    assert "lea" in members(lead)
    assert lead.get("revisions/")["count"] == 1


def test_packing_is_logged_and_works_in_an_archived_project(cast):
    cast.lead.get("export.zip", 404)
    cast.lead.patch("", archived=True)
    export(cast.lead)
    file = export(cast.lead)
    assert Upload.objects.count() == 1
    assert cast.project.activities.filter(kind="PROJECT_EXPORTED").count() == 2
    assert bring_in(cast.outsider, file).get("")["archived"]
    cast.join("lou", "lead").get("export.zip", 404)


def test_a_blind_lead_can_neither_pack_nor_download(cast):
    cast.add_documents(2)
    export(cast.lead)
    cast.open_round(annotators=["lea", "ana"])
    cast.lead.post("export/", 403)
    cast.lead.get("export.zip", 403)
    assert "hidden from you" in cast.lead.page("settings/move/", 403)


def test_nor_can_a_lead_from_whom_the_writers_of_replies_are_hidden(make_cast):
    cast = make_cast([PREFERENCE])
    cast.add_documents(1, lambda id: {"reply_a": "A", "reply_b": "B", "model_a": "x", "model_b": "y"})
    cast.open_round(annotators=["lea", "ana"])
    cast.lead.post("rounds/1/labels/", document="d0", answers={"better": "a"})
    assert cast.lead.post("export/", 403)["errors"][0]["code"] == "hidden_field"


def test_what_a_job_is_still_writing_stays_behind(cast):
    cast.add_labels({"a": {"ana": "pos"}})
    staged = cast.add_labels({"b": {"ana": "neg"}})
    cast.project.rounds.filter(pk=staged.pk).update(number=None)
    cast.project.batches.filter(pk=cast.project.documents.get(key="b").batch_id).update(published=False)
    parts = Parts(export(cast.lead))
    assert [len(parts[table]) for table in ("document", "round", "participant", "label")] == [1, 1, 1, 1]


def test_in_the_pages(cast):
    assert "Move the project…" in cast.lead.page("settings/")
    assert "study.goldsmith.zip" in cast.lead.submit("settings/move/")
    file = cast.lead.download("export.zip")

    def submit(**fields):
        return cast.lead.submit("/new-project/move/", file=SimpleUploadedFile("a.zip", file), **fields)

    assert "Another project has the address" in submit(as_exporter="me", slug="study")
    assert "The project is here" in submit(as_exporter="me", slug="copy")
    assert members(Person("lea", "copy"))["lea"] == ("lea", "lead")


def test_by_command(cast, tmp_path):
    cast.add_labels({"007": {"ana": "pos"}})
    file = tmp_path / "study.goldsmith.zip"
    with pytest.raises(CommandError, match="with the lead"):
        call_command("export_project", "study", file, lead="eve")
    call_command("export_project", "study", file, lead="lea")
    assert cast.project.activities.last().kind == "PROJECT_EXPORTED"
    with pytest.raises(CommandError, match="exists"):
        call_command("export_project", "study", file, lead="lea")
    with pytest.raises(CommandError, match="slug"):
        call_command("import_project", file, lead="otto", slug="a b")
    call_command("import_project", file, "--lead=otto", "--slug=copy", "--as-exporter")
    lead = Person("otto", "copy")
    assert lead.member.name == "lea"
    assert lead.rows("rounds/1/labels.jsonl") == cast.lead.rows("rounds/1/labels.jsonl")
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(CommandError, match="isn't the file of a project"):
        call_command("import_project", file, lead="otto")
    assert Project.objects.count() == 2


@pytest.mark.long
def test_a_project_moves_on_after_erasures(cast, file):
    lead = bring_in(cast.outsider, file, as_exporter=True)
    export(lead)
    for route, what in (
        ("erasures/person/", {"name": "ben", "labels": "delete"}),
        ("erasures/person/", {"name": "cy", "labels": "keep"}),
        ("erasures/documents/", {"ids": ["001", "004", "090"]}),
    ):
        lead.post(route, **what, confirm=lead.post(route + "preview/", **what)["confirm"])
    lead.get("export.zip", 404)
    again = bring_in(cast.outsider, export(lead))
    routes = ["adjudications/?question=tone", "gold/", "rounds/1/labels.jsonl", "gold/3/items.jsonl"]
    rows = [[re.sub(rb'"id":\d+', b"", who.download(route)) for route in routes] for who in (lead, again)]
    assert rows[0] == rows[1]


def test_an_erasure_after_a_move_takes_the_right_person_and_their_name(make_cast):
    cast = make_cast(slug="small")
    cast.lead.post("members/", username=Person("zoltan").account.username, role="annotator")
    cast.add_labels({"d0": {"ana": "pos", "zoltan": "neg"}})
    cast.lead.delete("members/ana/")
    lead = bring_in(cast.lead, export(cast.lead), as_exporter=True)
    lead.post("erasures/person/", name="zoltan", labels="keep", confirm="zoltan")
    assert "zoltan" not in str(lead.get("activity/"))
    namesake = lead.post("members/", username="ana", role="annotator")["name"]
    lead.post("erasures/person/", name=namesake, labels="delete", confirm=namesake)
    assert "ana" in {row["annotator"] for row in lead.rows("rounds/1/labels.jsonl")}
