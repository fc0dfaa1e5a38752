"""The shortcuts for large teams and corpora give what the plain ways give, and their work stays bounded."""

import csv
import io
import json
from collections import Counter
from itertools import islice, permutations

from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from annotation.documents import index
from annotation.files.formulas import guard
from annotation.files.writers import SparseRow, as_text, with_cell, write_csv
from annotation.jobs import attempts
from annotation.jobs.models import Job
from annotation.rounds.assignment import teams
from tests.quality.large_team import add_members

CELLS = st.none() | st.text(',"\r\n =a\té', max_size=4) | st.booleans() | st.lists(st.integers(), max_size=2)


def queries_of(work):
    with CaptureQueriesContext(connection) as captured:
        work()
    return [query["sql"] for query in captured]


@given(st.lists(CELLS, min_size=1, max_size=8), st.integers(0, 8))
def test_rows_are_written_as_the_csv_module_writes_them(cells, at):
    sparse = SparseRow(len(cells), {place: cell for place, cell in enumerate(cells) if cell is not None})
    at, text = min(at, len(cells)), io.StringIO()
    longer = [*cells[:at], "new", *cells[at:]]
    csv.writer(text).writerows(
        [guard(cell) if isinstance(cell, str) else as_text(cell) for cell in row]
        for row in [["id"], cells, cells, longer, longer]
    )
    rows = [cells, sparse, with_cell(cells, at, "new"), with_cell(sparse, at, "new")]
    assert b"".join(write_csv(["id"], rows)).decode("utf-8-sig") == text.getvalue()
    assert [sparse[0], sparse[-1], sparse[1:], list(sparse)] == [cells[0], cells[-1], cells[1:], cells]


@given(st.lists(st.integers(0, 99), min_size=1, max_size=12, unique=True), st.integers(1, 5))
def test_each_member_of_a_team_is_the_first_who_has_worked_least_with_the_others(people, overlap):
    load, together = Counter(), Counter()
    for team in islice(teams(people, min(overlap, len(people))), 10 * len(people)):
        for place, member in enumerate(team):
            costs = {
                one: (sum(together[one, other] for other in team[:place]), load[one])
                for one in people
                if one not in team[:place]
            }
            assert member == min(costs, key=costs.get)
        load.update(team)
        together.update(permutations(team, 2))


def test_an_import_needs_no_query_for_each_annotator(cast):
    cast.add_documents(1)

    def imported(people):
        table = "id,annotator,tone\n" + "".join(f"d0,coder {people}-{n},pos\n" for n in range(people))
        return queries_of(lambda: cast.lead.upload("rounds/import/", table))

    imported(2)
    assert len(imported(3)) == len(imported(30))
    tallies = cast.project.rounds.get(number=3).participants.values_list("labels", "last_label_at")
    assert [(labels, bool(at)) for labels, at in tallies] == [(1, True)] * 30


def test_stored_documents_are_found_by_any_id(cast):
    ids = ["NULL", "a,b", '{"x"}', "back\\slash", "%s", "it's", "007"]
    cast.add_documents(dict.fromkeys(ids, "Text"))
    lines = "\n".join(json.dumps({"id": id, "annotator": "ana", "tone": "pos"}) for id in ids)
    cast.lead.upload("rounds/import/", lines, "labels.jsonl")
    assert [row["id"] for row in cast.lead.rows("rounds/1/labels.jsonl")] == ids


def test_a_thousand_annotators_fit_in_a_round_and_their_labels_in_a_page(cast):
    cast.add_labels({f"d{n}": {f"coder {n}": "pos"} for n in range(1_000)})
    page = cast.lead.get("rounds/1/labels/?page_size=1000")["results"]
    assert len({label["document"] for label in page}) == len({label["annotator"] for label in page}) == 1_000
    names = [member.name for member in add_members(cast, 1_000)]
    assert cast.lead.post("rounds/", annotators=names, overlap=2)["annotators"] == names
    assert [len(round["annotators"]) for round in cast.lead.get("rounds/")["results"]] == [1_000, 1_000]


def test_a_search_counts_only_the_documents_that_are_not_indexed(cast):
    def counts(expected):
        assert f"of {expected} documents" in cast.lead.page("documents/?q=oslo")
        assert cast.lead.get("documents/")["count"] == expected
        queries = queries_of(lambda: cast.lead.page("documents/?q=oslo"))
        return sum('COUNT(*) AS "__count" FROM "annotation_document"' in query for query in queries)

    cast.add_documents(3)
    index.fill_index()
    assert counts(3) == 0
    cast.add_documents({"late": "Oslo", "later": "Rome"})
    assert counts(5) == 1


def test_indexing_gives_way_to_an_import_and_to_no_report(cast, monkeypatch):
    pauses = []
    monkeypatch.setattr(index.time, "sleep", pauses.append)
    for task in ("annotation.imports.tasks.import_labels", "evaluation.agreement.tasks.team_report"):
        monkeypatch.setitem(attempts.running, "job", attempts.Attempt(Job(task=task)))
        cast.add_documents({task: "Text"})
        index.fill_index()
        assert pauses.count(index.PAUSE_FOR_IMPORTS) == 1
    assert not index.unindexed_batches()
