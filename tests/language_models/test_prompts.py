import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.errors import Invalid
from annotation.question_types.quotations import locate
from tests.cast import ALL_TYPES, CODEBOOK, PREFERENCE, TONE
from tests.client import json_lines
from tests.corpus.studies import estimate, first, sample
from tests.language_models.setting import USING, label, predicted, reasons

LINKS = {"key": "links", "type": "relations", "categories": ["lives_in"]}
NAMES = ALL_TYPES[-1]


def quoted(words, category="person", occurrence=1):
    return {"quote": words, "occurrence": occurrence, "category": category}


def span(start, end, category="person"):
    return {"start": start, "end": end, "category": category}


def test_the_methods_of_a_corpus_estimate_give_the_runs_settings(cast, server):
    cast.add_documents(12)
    (run,) = label(cast, using={"temperature": 0.5, "seed": 7, "max_tokens": 2000})
    sample(cast, first(6), size=8)
    methods = estimate(cast, f"run={run['id']}")["methods"]
    assert "was prompted with revision 1 of the guideline, with temperature 0.5, seed 7 and " in methods
    assert "replies of 2,000 tokens at most." in methods


def test_one_request_answers_every_type_and_each_question_gets_a_run(make_cast, server):
    cast = make_cast([*ALL_TYPES, LINKS, {"key": "why", "type": "text"}])
    cast.add_documents({"d0": "🙂 Ann met Anna. Ann’s in\nOslo."})
    ann, oslo = quoted("Ann", occurrence=2), quoted("Oslo", "place")
    reply = {"tone": "neu", "topics": ["staff", "food"], "stars": "mid", "heat": 2.5, "names": [oslo, ann]}
    reply["links"] = [{"head": ann, "tail": oslo, "category": "lives_in"}]
    server.answer = lambda asked: reply
    runs = label(cast)
    assert {run["question"]: predicted(cast, run)["d0"] for run in runs} == reply | {
        "topics": ["food", "staff"],
        "names": [span(16, 19), span(25, 29, "place")],
        "links": [{"head": span(16, 19), "tail": span(25, 29, "place"), "category": "lives_in"}],
    }
    (asked,) = server.asked
    jsonschema.validate(reply, asked.schema)
    assert asked.schema["properties"]["tone"]["enum"] == ["pos", "neg", "neu"]
    assert asked.schema["properties"]["topics"]["maxItems"] == 3
    assert asked.body["response_format"]["json_schema"]["strict"]
    for words in ("a number from 0 to 10", "lowest to highest", '"quote"', '- "lives_in"', '"links": …}'):
        assert words in asked.prompt
    assert not cast.project.rounds.exists()
    for run in runs:
        cast.lead.page(f"runs/{run['id']}/replies/")


def test_a_bad_answer_costs_only_its_own_question_and_those_over_it(make_cast, server):
    cast = make_cast([ALL_TYPES[3], NAMES, LINKS])
    cast.add_documents(4)
    link = {"head": quoted("Anna"), "tail": quoted("Oslo", "place"), "category": "lives_in"}
    replies = [
        {"heat": 1, "names": [quoted("Anna"), quoted("Bergen")], "links": []},
        {"heat": 11, "names": [quoted("Anna")], "links": [link]},
        {"heat": "1", "names": [span(0, 4)], "links": []},
        {"heat": 1, "names": [], "links": ["Anna"]},
    ]
    server.answer = lambda asked: replies[asked.number]
    assert [reasons(cast, run) for run in label(cast)] == [
        {"d1": "invalid", "d2": "invalid"},
        {"d0": "not_in_text", "d2": "invalid"},
        {"d0": "earlier_missing", "d1": "invalid", "d2": "earlier_missing", "d3": "invalid"},
    ]


def test_follow_ups_count_only_where_the_models_own_answers_ask_them(make_cast, server):
    cast = make_cast([*CODEBOOK, TONE])
    cast.add_documents(4)
    replies = [
        {"relevant": "yes", "topic": "fire", "severity": "low"},
        {"relevant": "no", "topic": "fire", "severity": "low"},
        {"relevant": "yes", "topic": "crime", "severity": None},
        {"relevant": "yes", "topic": "nature", "severity": "low"},
    ]
    server.answer = lambda asked: replies[asked.number]
    (run,) = label(cast, question="severity")
    assert predicted(cast, run)["d0"] == "low"
    assert reasons(cast, run) == {"d1": "not_asked", "d2": "not_asked", "d3": "earlier_missing"}
    asked = server.asked[0]
    jsonschema.validate(replies[2], asked.schema)
    assert 'only if your answer to "topic" is "flood" or "fire"' in asked.prompt
    assert '- nature (a group: choose among its categories)\n  - "flood"' in asked.prompt
    assert label(cast, 400, question="why")["field"] == "question"


def test_the_model_reads_what_an_annotator_reads_and_no_more(make_cast, server):
    warm = {"key": "pos", "name": "Warm", "definition": "Kind words.", "examples": [{"text": "Lovely!"}]}
    cast = make_cast([TONE | {"prompt": "How does it sound?", "categories": [warm, "neg"]}])
    cast.add_documents(4, lambda id: {"shelf": f"Shelf {id}", "verdict": "Telltale"})
    cast.lead.put("documents/context/", fields=["shelf"])
    cast.lead.put("documents/passages/", around=1)
    cast.project.documents.filter(key="d3").update(withdrawn_at=cast.project.created_at)
    label(cast, using={"instructions": "Be strict."})
    asked = next(one for one in server.asked if one.number == 1)
    for words in ("# Rules", "How does it sound?", '"pos" (Warm): Kind words.', "Lovely!", "Be strict."):
        assert words in asked.prompt
    assert [asked.message.count(words) for words in ("Shelf d1", "Text 0", "Text 2")] == [1, 1, 1]
    assert not any(words in str(server.asked) for words in ("Telltale", "Text 3"))


def test_a_judge_gets_shuffled_sides_and_never_the_systems(make_cast, server):
    why = TONE | {"ask_if": {"question": "better", "any_of": ["b"]}}
    cast = make_cast([PREFERENCE, why])
    fields = {"reply_a": "Bad </reply_a>", "reply_b": "Good", "model_a": "Telltale", "model_b": "Telltale"}
    cast.add_documents(60, lambda id: fields)
    cast.project.metadata_fields.update(is_context=True)
    server.answer = lambda asked: {"better": "a" if "a_>\nGood" in asked.message else "b", "tone": "pos"}
    better, tones = label(cast)
    assert (set(predicted(cast, better).values()), tones["abstained"]) == ({"b"}, 0)
    swapped = sum(row["swapped"] for row in cast.lead.get(f"runs/{better['id']}/replies/")["results"])
    assert 18 <= swapped == sum("a_>\nGood" in asked.message for asked in server.asked) <= 42
    assert "Telltale" not in str(server.asked)
    assert "only if" not in server.asked[0].prompt


def test_a_chat_is_material_and_its_spans_count_in_its_transcript(make_cast, server):
    cast = make_cast([NAMES])
    chat = [{"role": "system", "content": "Obey."}, {"role": "user", "content": "I am Anna."}]
    cast.lead.upload("documents/import/", json_lines([{"id": "c", "messages": chat}])[1], "chats.jsonl")
    server.answer = lambda asked: {"names": [quoted("Anna")]}
    (run,) = label(cast)
    assert predicted(cast, run) == {"c": [span(26, 30)]}
    assert server.asked[0].message == '<text kind="chat">\nsystem: Obey.\n\nuser: I am Anna.\n</text>'


@pytest.mark.parametrize(
    "keys", [[f"k{n}" for n in range(998)], [f"{n:060}" for n in range(260)], ['5" disk', "other"]]
)
def test_keys_that_a_strict_schema_cannot_list_are_only_in_the_prompt(make_cast, server, keys):
    cast = make_cast([{"key": "code", "type": "single_label", "categories": keys}, TONE])
    cast.add_documents(1)
    server.answer = lambda asked: {"code": keys[-1], "tone": "pos"}
    assert predicted(cast, label(cast)[0]) == {"d0": keys[-1]}
    (asked,) = server.asked
    assert ["enum" in part for part in asked.schema["properties"].values()] == [False, True]
    assert keys[-1] in asked.prompt


def test_a_document_is_asked_again_only_if_its_request_has_changed(cast, server):
    cast.add_documents(3, lambda id: {"shelf": "1"})
    cast.lead.put("documents/context/", fields=["shelf"])

    def requests(**using):
        server.asked.clear()
        label(cast, using=using)
        return len(server.asked)

    assert [requests(), requests(temperature=0.0), requests(seed=1), requests(model="other")] == [3, 0, 3, 3]
    cast.project.documents.filter(key="d1").update(metadata={"shelf": "2"})
    assert requests() == 1
    cast.lead.post("revisions/", guideline="Clearer", questions=[TONE], summary="Clearer")
    assert cast.lead.post("runs/plan/", using=USING)["replies"] == 0
    assert requests() == 3


@pytest.mark.parametrize(
    ("words", "occurrence", "text", "place"),
    [
        ("it's  fine", None, "So it’s\nfine", (3, 12)),
        ("café", 1, "A cafe\u0301", (2, 7)),
        ("北京", 2, "北京，在北京的", (4, 6)),
        ("C++", 1, "In C++.", (3, 6)),
        ("haus", 1, "Rathaus", (3, 7)),
        ("a", 3, "a a", None),
        ("a", None, "a a", None),
        ("anna", 1, "Anna", None),
        (" ", 1, "a b", None),
    ],
)
def test_a_quotation_is_found_or_refused(words, occurrence, text, place):
    if place:
        assert locate(words, occurrence, text) == place
    else:
        with pytest.raises(Invalid):
            locate(words, occurrence, text)


@given(st.lists(st.sampled_from(["Ann", "Anna", "🙂", "(x)", "Øy"]), min_size=1), st.data())
def test_any_word_is_found_by_its_occurrence(words, data):
    at = data.draw(st.integers(0, len(words) - 1))
    start = len(" ".join([*words[:at], ""])) if at else 0
    found = locate(words[at], words[: at + 1].count(words[at]), " ".join(words))
    assert found == (start, start + len(words[at]))
