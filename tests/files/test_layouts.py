"""Where the header, the annotators and the answers are in a table."""

import pytest

PROSE = "Something that a person might well have said"
CODES = [f"code_{letter}" for letter in "abcdefghijkl"]


def wide(names, extra=lambda n: ""):
    answers = [",".join("ab"[(n + (n % 9 == k)) % 2] for k in range(4)) for n in range(40)]
    return f"id,{names}\n" + "".join(f"{n},{row}{extra(n)}\n" for n, row in enumerate(answers))


@pytest.mark.parametrize("names", ["Miller,Goldberg,Chen,Tiemo", "student1,student2,Anna,Ben"])
def test_no_annotator_is_left_out_for_their_name(files, names):
    assert files.proposed(wide(names))[0] == names.split(",")


@pytest.mark.parametrize("rows", ["1,1.5,2.25\n2,70.5,3\n3,-4,x\n", "1,a,a\n2,b,a\n3,c,a\n4,d,a\n"])
def test_no_annotator_is_left_out_for_their_answers(files, rows):
    assert files.proposed(f"id,Ana,Ben\n{rows}")[0] == ["Ana", "Ben"]


def test_metadata_that_looks_like_answers_is_asked_about(files):
    content = wide("A,B,C,D,online", lambda n: ",a" if n % 4 < 2 else ",b")
    option, (without, everyone) = files.asked(files.standalone, content)
    assert (option, list(without), list(everyone)) == ("annotators", [*"ABCD"], [*"ABCD", "online"])


def test_metadata_with_other_values_is_no_annotator(files):
    read = files.standalone(wide("A,B,C,D,online", lambda n: ",yes" if n % 3 else ",no"))
    assert list(read.labels.annotators) == [*"ABCD"]
    assert "“online”" in " ".join(read.notes)


@pytest.mark.parametrize("header", ["x,y,z", "q_x,q_y,q_z"])
def test_a_column_per_category(files, header):
    content = f"id,text,annotator,{header}\n1,A,ana,1,0,TRUE\n2,B,ana,0,0,0\n3,C,ana,,,\n"
    assert files.answers(content, files.question("multi_label", *"xyz")) == [
        ("1", "ana", ["x", "z"]),
        ("2", "ana", []),
    ]


def test_a_row_without_ticks_is_asked_about(files):
    content, question = "id,text,annotator,x,y\n1,A,ana,x,\n2,B,ana,,\n", files.question("multi_label", *"xy")
    assert files.asked(files.labels, content, question) == ("empty_is_answer", [True, False])
    assert [label[2] for label in files.answers(content, question, empty_is_answer=True)] == [["x"], []]


def test_columns_of_flags_are_proposed_as_questions_or_as_one_set(files):
    content = "id,annotator,war,art\n1,ana,1,0\n1,ben,0,1\n2,ana,0,1\n2,ben,0,1\n"
    assert list(files.proposed(content)[1]) == ["war", "art"]
    assert files.proposed(content, category_columns={"topic": ["war", "art"]}) == (
        ["ana", "ben"],
        {"topic": ("multi_label", "art", "war")},
    )


def test_a_row_per_annotator(files):
    files.stored = {"d1": "One", "d2": "Two"}
    content = "Timestamp,Coder,d1,d2\n09:00,ana,yes,no\n09:05,ben,yes,\n"
    assert files.answers(content) == [("d1", "ana", "yes"), ("d2", "ana", "no"), ("d1", "ben", "yes")]
    assert "“Timestamp”" in " ".join(files.labels(content).notes)
    assert files.proposed(content) == (["ana", "ben"], {"label": ("single_label", "no", "yes")})


def test_a_row_per_annotator_with_several_questions(files):
    files.stored = {"d1": "One"}
    questions = [files.question("single_label", "yes", "no", key=key) for key in "ab"]
    assert files.answers("annotator,d1:a,d1:b\nana,yes,no\n", *questions) == [("d1", "ana", "yes", "no")]


def test_a_row_of_totals_is_asked_about(files):
    content = "id,text,ana:q,ben:q\n1,One,3,4\n2,Two,5,5\nMean,,4,4.5\n"
    question = files.question("numeric")
    assert files.asked(files.labels, content, question) == ("totals", [True, False])
    assert {label[0] for label in files.answers(content, question, totals=True)} == {"1", "2"}


def test_an_annotator_called_max_is_no_total(files):
    assert files.proposed("annotator,id,label\nAna,1,1\nAna,2,2\nMax,1,1\nMax,2,2\n")[0] == ["Ana", "Max"]


@pytest.mark.parametrize("title", ["Pilot study,May 2024\n", "Pilot study,May 2024,\n\n"])
def test_a_title_in_two_cells_is_no_header(files, title):
    assert files.rows(f"{title}Nr,Ana,Ben\n1,a,a\n2,a,b\n3,b,b\n")[0] == ["Nr", "Ana", "Ben"]


@pytest.mark.parametrize(("name", "header"), [("a.csv", "text"), ("a.csv", "Statement"), ("a.txt", "Text")])
def test_the_header_of_a_single_column_is_no_document(files, name, header):
    read = files.documents(f"{header}\n{PROSE}\n{PROSE}!\n", name, text=header)
    assert [document.text for document in read.documents] == [PROSE, f"{PROSE}!"]


def test_a_table_without_a_header_is_asked_about(files):
    assert files.asked(files.rows, "1,1,2\n2,2,2\n1,2,1\n") == ("header_row", [1, 0])


def test_equal_texts_with_other_metadata_are_other_documents(files):
    content = "text,town\nFine,Ulm\nFine,Graz\nFine,Ulm\n"
    documents = list(files.documents(content).documents)
    assert [document.metadata["town"] for document in documents] == ["Ulm", "Graz"]
    files.stored, files.metadata = {d.id: d.text for d in documents}, {d.id: d.metadata for d in documents}
    assert not files.documents(content).documents


def test_corrected_metadata_is_asked_about(files):
    files.stored, files.metadata = {"1": "One"}, {"1": {"year": "1890"}}
    content = "id,year,genre\n1,1891,western\n"
    assert files.asked(files.documents, content) == ("metadata", ["keep", "replace"])
    for choice, year in (("keep", "1890"), ("replace", "1891")):
        [update] = files.documents(content, metadata=choice).updates
        assert update.metadata == {"year": year, "genre": "western"}


def test_rows_of_people_are_told_by_the_projects_ids_or_asked_about(files):
    content = "Name,d1,d2\nana,yes,no\nben,yes,yes\n"
    assert files.asked(files.standalone, content) == ("annotator_rows", [True, False])
    files.stored = {"d1": "One", "d2": "Two"}
    assert list(files.labels(content).annotators) == ["ana", "ben"]


def test_one_label_from_each_annotator_is_no_row_per_annotator(files):
    read = files.standalone("annotator,sentence_id,mood\nana,1,a\nben,1,b\n")
    assert [(label.document, label.answers) for label in read.labels.labels] == [
        ("1", {"mood": m}) for m in "ab"
    ]


def test_a_stray_remark_drops_no_annotator(files):
    content = (
        "id,ana,ben,cy\n1,pos,not sure at all,neu\n2,neg,,neg\n3,neu,neu,neu\n4,pos,neg,pos\n5,neg,neg,neg\n"
    )
    assert files.proposed(content)[0] == ["ana", "ben", "cy"]


def test_nor_does_using_more_categories_than_the_others(files):
    rows = "".join(f"{n},{CODES[n % 12 % 10]},{CODES[n % 12 % 10]},{CODES[n % 12]}\n" for n in range(24))
    assert files.proposed(f"id,ana,ben,cy\n{rows}")[0] == ["ana", "ben", "cy"]


def test_whole_numbers_beside_measurements_are_asked_about(files):
    content = "id,year,ana,ben,cy\na,1900,1.5,1.5,2\nb,1900,4,3.5,4\nc,1901,2.5,3,3\n"
    option, readings = files.asked(files.standalone, content)
    assert (option, list(map(list, readings))) == ("annotators", [["ana", "ben"], ["ana", "ben", "cy"]])


def test_a_first_column_that_may_be_ids_or_answers_is_asked_about(files):
    content = "ana,ben,cy\n" + "".join(f"{n},{n + 2},{n - 1}\n" for n in range(90, 30, -5))
    assert files.asked(files.standalone, content) == ("id", ["ana", ""])
    assert files.proposed(content, id="")[0] == ["ana", "ben", "cy"]


def test_a_grid_whose_questions_have_the_same_answers_is_asked_about(files):
    content = "id,ana_fun,ana_new,ben_fun,ben_new\na,yes,yes,no,yes\nb,no,no,no,yes\nc,no,no,yes,no\n"
    option, readings = files.asked(files.standalone, content)
    assert (option, list(map(list, readings))) == ("annotators", [["ana", "ben"], ["fun", "new"]])


def test_a_question_may_be_named_like_a_property(files):
    content = "id,coder,is_rude,has_joke\n1,ana,yes,no\n1,ben,no,yes\n"
    assert list(files.proposed(content)[1]) == ["is_rude", "has_joke"]


@pytest.mark.parametrize("header", [",ana,ben\n", "nr,ana,ben\n\n"])
def test_a_first_row_of_rare_answers_is_never_taken_for_the_header_unasked(files, header):
    content = f"{header}d1,rare,odd\nd2,a,a\nd3,a,a\n"
    assert files.asked(files.rows, content)[0] == "header_row"


def test_a_full_stop_after_a_category_is_asked_about_where_no_page_lists_the_values(files):
    content = "id,ana,ben\na,yes.,yes\nb,no,no\nc,yes,yes\n"
    _, readings = files.asked(files.standalone, content)
    assert [files.proposed(content, categories=reading)[1]["label"][1:] for reading in readings] == [
        ("no", "yes"),
        ("no", "yes", "yes."),
    ]
