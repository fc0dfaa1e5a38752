"""Spans as tools write them: their offsets, their shapes, and tags on tokens."""

import pytest

ANNA = [("Anna", "PER")]
TOKENS = ["Anna", "Lee", "Bo", "left", "Rome"]
NAMES = [("Anna Lee", "PER"), ("Bo", "PER"), ("Rome", "LOC")]


def row(text, label, **more):
    return {"id": "1", "text": text, "annotator": "ana", "label": label, **more}


def spans(files, text, label, **options):
    return files.marked(files.lines(row(text, label)), **options)[0][2]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("🙂🙂 Anna sings", 5, 9),
        ("a\r\n\r\nAnna sings", 3, 7),
        ("Grüße Anna hi", 8, 12),
        ("Anna sings", 0, 3),
    ],
)
def test_a_spans_own_text_shows_what_its_offsets_count(files, text, start, end):
    assert spans(files, text, [{"start": start, "end": end, "label": "PER", "text": "Anna"}]) == ANNA


def test_a_span_that_contradicts_its_text_is_refused(files):
    [problem] = files.problems(
        spans, files, "Anna sings", [{"start": 5, "end": 9, "label": "PER", "text": "Anna"}]
    )
    assert "says that it is “Anna”, but the text has “sing”" in problem


def test_offsets_that_cut_words_raise_a_question(files):
    given = files, "🙂🙂 Anna sings", [[5, 9, "PER"]]
    assert files.asked(spans, *given) == ("offsets", ["code_points", "utf16"])
    assert spans(*given, offsets="utf16") == ANNA
    assert spans(files, "🙂🙂 Anna sings", [[3, 7, "PER"]]) == ANNA


def test_doccanos_grapheme_mode_raises_a_question(files):
    content = files.lines({"id": 1, "text": "👍🏽 Anna sings", "label": [[2, 6, "PER"]], "Comments": []})
    assert files.asked(files.marked, content) == ("offsets", ["utf16", "graphemes"])
    assert files.marked(content, offsets="graphemes")[0][2] == ANNA


@pytest.mark.parametrize(
    "label",
    [
        [["PER", 3, 7]],
        [["Anna", 3, 7, "PER"]],
        [{"start_offset": 3, "end_offset": 7, "label": "PER", "id": 9}],
        [{"BeginOffset": 3, "EndOffset": 7, "Type": "PER", "Text": "Anna"}],
        [{"start": 3.0, "end": "7", "labels": ["PER"]}],
        {"entities": [[3, 7, "PER"]]},
        {"start": [3], "end": [7], "label": ["PER"]},
        [{"start": 2, "end": 7, "entity_group": "PER", "word": "anna", "score": 0.9}],
        [
            {"start": 3, "end": 5, "entity": "B-PER", "word": "An", "index": 2},
            {"start": 5, "end": 7, "entity": "B-PER", "word": "##na", "index": 3},
        ],
    ],
)
def test_the_shapes_of_other_tools(files, label):
    assert spans(files, "Hi Anna", label) == ANNA


@pytest.mark.parametrize("shape", ["[{0}]", "{0}\n{0}"])
def test_spacys_training_data(files, shape):
    content = shape.format('["Hi Anna", {"entities": [[3, 7, "PER"]]}]')
    assert files.marked(content, name="ana.json", annotator="")[0][1:] == ("ana", ANNA)


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O B-LOC",
        "I-PER I-PER B-PER O I-LOC",
        "I-PER E-PER E-PER O E-LOC",
        "B-PER E-PER S-PER O S-LOC",
        "B-PER L-PER U-PER O U-LOC",
        "PER-B PER-I PER-B O LOC-B",
        "B_PER I_PER B_PER O B_LOC",
    ],
)
def test_tag_schemes_in_token_lists_and_in_conll(files, tags):
    listed = files.lines({"tokens": TOKENS, "ner_tags": tags.split()})
    conll = "".join(f"{token} {tag}\n" for token, tag in zip(TOKENS, tags.split(), strict=True))
    assert files.marked(listed, annotator="")[0][2] == NAMES
    assert files.marked(conll, name="ana.txt", annotator="")[0][2] == NAMES


def test_conll_may_name_its_columns(files):
    assert files.marked("token\ttag\nAnna\tB-PER\nsings\tO\n", name="a.tsv", annotator="")[0][2] == ANNA


def test_conll_without_ids_finds_the_documents_by_their_texts(files):
    files.stored = {"1": "Bo sings.", "letter": "Anna sings, loudly"}
    content = "Anna B-PER\nsings O\n, O\nloudly O\n"
    assert files.marked(content, name="ana.conll", annotator="") == [("letter", "ana", ANNA)]


def test_label_studios_conll_may_have_spaces_in_a_category(files):
    content = "-DOCSTART- -X- O\nAnna -X- _ B-First name\nsings -X- _ O\n"
    assert files.marked(content, "First name", name="a.conll", annotator="")[0][2] == [("Anna", "First name")]


def test_numbered_tags_need_their_names(files):
    content = files.lines({"tokens": ["Anna", "sings"], "pos_tags": [7, 9], "ner_tags": [1, 0]})
    assert "`tags`" in files.problems(files.marked, content, annotator="")[0]
    assert files.marked(content, annotator="", tags=["O", "B-PER"])[0][2] == ANNA


def test_token_lists_as_pandas_prints_them(files):
    content = "tokens,tags\n\"['Anna', '\\\\', 'a\\xa0b']\",\"['B-PER' 'O' 'O']\"\n"
    assert files.rows(content)[1][0] == "Anna \\ a\xa0b"
    assert files.marked(content, name="ana.csv", annotator="")[0][2] == ANNA


def test_tokens_and_tags_must_pair_up(files):
    content = files.lines(
        *({"tokens": ["A", word], "tags": ["O", "O"]} for word in "xy"), {"tokens": ["A"], "tags": []}
    )
    assert files.problems(files.marked, content, annotator="") == ["Row 3: There are 1 tokens, and 0 tags."]


def test_of_two_tag_columns_the_one_with_the_categories_is_read(files):
    content = "-DOCSTART- -X- -X- O\n\nAnna NNP B-NP B-PER\nsings VBZ B-VP O\n"
    assert files.marked(content, name="a.conll", annotator="")[0][2] == ANNA
    notes = files.labels(content, files.question("spans", "PER"), name="a.conll", annotator="").notes
    assert "tags in column 3" in " ".join(notes)


def test_two_tag_columns_that_both_fit_raise_a_question(files):
    content, given = "1\tRome\tB-PER\tB-LOC\n2\tLee\tI-PER\tO\n", {"name": "a.conll", "annotator": ""}
    option, values = files.asked(files.marked, content, **given)
    both = files.marked(content, **given, **{option: values[-1]})
    assert both[0][2] == [("Rome", "LOC"), ("Rome Lee", "PER")]


def test_a_file_of_tags_for_each_annotator(files):
    conll = {f"{who}.conll": f"Anna {tag}\nsings O\n" for who, tag in (("ana", "B-PER"), ("ben", "B-LOC"))}
    listed = {
        f"{who}.jsonl": files.lines({"tokens": ["Anna"], "tags": [f"B-{who}"]}) for who in ("LOC", "PER")
    }
    assert files.proposed(files.zip(conll), "a.zip") == (["ana", "ben"], {"label": ("spans", "LOC", "PER")})
    assert files.proposed(files.zip(listed), "a.zip") == (["LOC", "PER"], {"tags": ("spans", "LOC", "PER")})


def test_of_two_columns_of_numbered_tags_neither_is_picked_unasked(files):
    content = files.lines({"tokens": ["Anna", "sings"], "names": [1, 0], "chunks": [0, 1]})
    given = {"annotator": "", "tags": ["O", "B-PER"]}
    assert files.asked(files.marked, content, **given) == ("answers", [{"q": "names"}, {"q": "chunks"}])
    assert files.marked(content, answers={"q": "names"}, **given)[0][2] == ANNA
