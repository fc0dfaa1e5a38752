import pytest


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<corpus/>"),
        ("a.csv", '<?xml version="1.0"?>\n<corpus a="1,2"/>'),
        ("a.dat", b"\x01\x02\0\0\0\0\x03"),
        ("a", "%PDF-1.7"),
        ("a.docx", b"PK\x03\x04"),
    ],
)
def test_an_unknown_format_is_called_that(files, name, content):
    assert "a format that Goldsmith doesn’t read" in files.problems(files.documents, content, name)[0]


@pytest.mark.parametrize(
    "content", ["```csv\nid,text\n1,One\n```\n", '```json\n[{"id": 1, "text": "One"}]\n```']
)
def test_a_markdown_fence_is_left_out_with_a_note(files, content):
    read = files.documents(content, "reply.txt")
    assert [(document.id, document.text) for document in read.documents] == [("1", "One")]
    assert "fence" in read.notes[0]


@pytest.mark.parametrize("units", ["(no.),(words),(name),(points)", "-,words,name,points"])
def test_a_row_of_units_is_asked_about(files, units):
    content = f"id,text,annotator,label\n{units}\n1,A,ana,1\n2,B,ana,2\n3,C,ana,3\n"
    assert files.asked(files.labels, content, files.question("numeric"))[0] == "second_heading"
    assert len(files.answers(content, files.question("numeric"), second_heading=True)) == 3


def test_rows_without_a_text_can_be_left_out(files):
    content = "id,text\n1,One\n2,\n"
    assert files.asked(files.documents, content) == ("skip_empty", [True])
    read = files.documents(content, skip_empty=True)
    assert (len(read.documents), read.notes) == (
        1,
        ["Rows left out because their text is empty: 1 (in row 3)."],
    )


def test_a_repeated_problem_is_counted(files):
    content = "id,text,annotator,label\n" + "".join(f"{n},T{n},ana,maybe\n" for n in range(415))
    problems = files.problems(files.labels, content)
    assert (len(problems), problems[-1].endswith("…and 412 more rows.")) == (3, True)


def test_a_slip_on_a_known_document_is_not_offered_as_a_row_of_units(files):
    files.stored = dict.fromkeys("abc", "Text")
    [problem] = files.problems(files.labels, "id,annotator,q\na,ana,yse\nb,ana,no\nc,ana,no\n")
    assert "“yse” is not one of" in problem
