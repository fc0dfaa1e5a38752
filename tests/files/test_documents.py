import json
import weakref

import pytest

from annotation.errors import TooLarge
from annotation.files import limits


def read(result):
    return [(document.id, document.text, document.metadata) for document in result.documents]


def test_ids_stay_strings(files):
    ids = ["007", "7", "9007199254740993", "1.0", "1.10"]
    assert [d.id for d in files.documents("id,text\n" + "".join(f"{i},t\n" for i in ids)).documents] == ids
    numbers = '{"id": 9007199254740993, "text": "a"}\n{"id": 7.0, "text": "b"}'
    assert [d.id for d in files.documents(numbers, "f.jsonl").documents] == ["9007199254740993", "7"]


def test_ids_that_were_all_written_as_floats_are_whole_numbers(files):
    result = files.documents("id,text\n1.0,a\n2.0,b\n")
    assert [d.id for d in result.documents] == ["1", "2"]
    assert result.notes == ["Ids such as 1.0 were read as whole numbers."]


def test_such_ids_stay_as_they_are_where_the_project_has_them(files):
    files.stored = {"1.0": "a", "1.1": "b"}
    assert read(files.documents("id,text\n1.0,a\n2.0,c\n")) == [("2.0", "c", {})]


def test_without_ids_spaces_and_line_ends_make_no_second_document(files):
    result = files.labels('text,annotator,label\n"a\nb",ana,yes\n"a\r\nb ",ben,no\n')
    assert ([d.text for d in result.documents], result.labelled) == (["a\nb"], 1)


def test_other_columns_are_metadata(files):
    result = files.documents("id,text,Premise,year,\n1, a ,p,,\n", context=["premise"])
    assert (read(result), result.context) == ([("1", " a ", {"Premise": "p"})], ["Premise"])


def test_nested_metadata_overwrites_no_column(files):
    content = json.dumps({"id": 1, "text": "a", "source": "web", "meta": {"source": "blog", "year": 1900}})
    (document,) = files.documents(content, "f.jsonl").documents
    assert document.metadata == {"source": "web", "meta.source": "blog", "year": "1900"}


def test_without_ids_they_derive_from_the_text_and_repeats_are_reported(files):
    first, again = files.documents("text\na\nb\na\n"), files.documents("text,n\nb,1\n")
    assert (len(first.documents), first.unchanged) == (2, 1)
    assert read(first)[1][0] == read(again)[0][0]
    assert "Rows left out because an earlier row has their document: 1 (in row 4)." in first.notes


def test_a_stored_text_is_never_replaced(files):
    files.stored = {"1": "Old"}
    same = files.documents("id,text\n1,Old\n2,New\n")
    assert (read(same), same.unchanged) == ([("2", "New", {})], 1)
    assert files.problems(files.documents, "id,text\n1,Other\n2,New\n2,Newer\n,No id\n") == [
        "Row 2: The project has another text under the id “1”: “Old”.",
        "Row 4: The id “2” has another text in row 3.",
        "Row 5: The id is empty.",
    ]


def test_a_text_may_have_a_million_characters(files):
    longest = "🙂" * limits.MAX_TEXT
    assert read(files.documents(f"id,text\n1,{longest}\n"))[0][1] == longest
    assert read(files.documents(json.dumps({"text": longest}), "f.jsonl"))[0][1] == longest
    assert "longer than 1,000,000" in files.problems(files.documents, f"id,text\n1,{longest}!\n")[0]


NOVEL = "First line,\r\nsecond line.\r\n\r\n \r\nThe end.\r\n"


def test_an_empty_text_file_is_called_that(files):
    assert files.problems(files.documents, " \n", "blank.txt") == ["The file has no text."]


def test_a_text_file_is_one_document_or_its_passages(files):
    whole = "First line,\nsecond line.\n\n\nThe end."
    assert read(files.documents(NOVEL, "Novel.TXT")) == [("Novel", whole, {"file": "Novel.TXT"})]
    assert read(files.documents(NOVEL, "novel.txt", passages="paragraphs")) == [
        ("novel-1", "First line,\nsecond line.", {"file": "novel.txt", "passage": "1", "line": "1"}),
        ("novel-2", "The end.", {"file": "novel.txt", "passage": "2", "line": "5"}),
    ]


def test_a_zip_of_texts_says_what_it_left_out(files):
    members = {
        "b/one.txt": "B",
        "a/one.txt": "A",
        "__MACOSX/a/._one.txt": b"\xff",
        "e.txt": "",
        "c.png": b"\xff",
    }
    result = files.documents(files.zip(members), "texts.zip")
    assert [(id_, text) for id_, text, _ in read(result)] == [("a/one", "A"), ("b/one", "B")]
    assert ["c.png" in result.notes[0], "e.txt" in result.notes[1]] == [True, True]


def test_a_problem_in_a_zip_names_its_file(files):
    content = files.zip({"a.txt": "One\n\nTwo", "b.txt": "Fine\n\nnul\0"})
    assert files.problems(files.documents, content, "t.zip", passages="paragraphs")[0].startswith(
        "Row 3: In b.txt: "
    )


def test_size_counts_unpacked(files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    for content in ("text\n" + "a" * 10_000, files.zip({"a.txt": "a" * 10_001})):
        with pytest.raises(TooLarge):
            files.table(content)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colour": 1}, "no option “colour”"),
        ({"missing": "x"}, "$.missing"),
        ({"encoding": "hex"}, "no encoding"),
    ],
)
def test_bad_options_are_named(files, options, cause):
    assert cause in files.problems(files.documents, "text\na\n", **options)[0]


def test_reading_leaves_nothing_in_memory(files):
    spool = weakref.ref(files.documents("id,text\n1,One\n").documents)
    assert spool() is None


def test_a_passages_line_is_that_of_its_first_words(files):
    passages = read(files.documents("\n \n\nThe title\n\nIt rained.\n", "novel.txt", passages="pages"))
    assert [metadata["line"] for *_, metadata in passages] == ["4"]
