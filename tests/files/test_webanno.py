import pytest

ENTITIES = "#T_SP=de.example.ner.type.NamedEntity|identifier|value"


def tsv(*lines, layers=("#T_SP=webanno.custom.Entity|value",)):
    body = [line if line.startswith("#") or not line else line.replace(" ", "\t") + "\t" for line in lines]
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", *body, ""])


def letter(first, second="_"):
    return tsv("#Text=Anna left.", f"1-1 0-4 Anna {first}", f"1-2 5-9 left {second}", "1-3 9-10 . _")


def spans(files, content, *categories):
    return files.marked(content, *categories, name="letter.tsv")[0][2]


def test_offsets_count_utf16_units_and_numbers_tie_tokens_together(files):
    content = tsv(
        *(
            "#Sentence.id=s1",
            "#Text=🙂 New York",
            "1-1 0-2 🙂 _",
            "1-2 3-6 New LOC[1]|PER",
            "1-3 7-11 York LOC[1]",
        ),
        *("", "#Text=Bo Li", "2-1 13-15 Bo PER", "2-2 16-18 Li PER"),
    )
    assert spans(files, content) == [("New", "PER"), ("New York", "LOC"), ("Bo", "PER"), ("Li", "PER")]


def test_a_span_may_cover_part_of_a_token(files):
    content = tsv(
        "#Text=ex-Rome Annas",
        *("1-1 0-7 ex-Rome _", "1-1.1 3-7 Rome LOC", "1-2 8-13 Annas PER[1]", "1-2.1 8-12 Anna PER[1]"),
    )
    assert spans(files, content) == [("Rome", "LOC"), ("Anna", "PER")]


def test_escapes_and_line_breaks_are_undone(files):
    content = tsv("#Text=a\\_b\\r", "#Text=\\[c\\]", "1-1 0-3 a\\_b X\\_1", "1-2 5-8 \\[c\\] Y\\|\\[2\\]")
    assert spans(files, content, "X_1", "Y|[2]") == [("a_b", "X_1"), ("[c]", "Y|[2]")]


def test_the_feature_with_the_categories_is_found_and_the_rest_is_noted(files):
    content = tsv(
        *(
            "#Text=Anna left",
            "1-1 0-4 Anna http://kb/1 PER _ _",
            "1-2 5-9 left * * agent 1-1",
            "1-2.1 9-9  * LOC _ _",
        ),
        layers=[ENTITIES, "#T_RL=webanno.custom.Role|kind|BT_de.example.ner.type.NamedEntity"],
    )
    assert spans(files, content) == [("Anna", "PER")]
    notes = " ".join(files.labels(content, files.question("spans", "PER"), name="a.tsv").notes)
    for left_out in (
        "NamedEntity.identifier",
        "“Role over NamedEntity.value”",
        "have no value",
        "cover no character",
    ):
        assert left_out in notes


@pytest.mark.parametrize("layer", ["Violence|", "Violence|value"])
def test_a_layer_without_values_is_its_own_category(files, layer):
    content = tsv("#Text=He hit", "1-1 0-2 He _", "1-2 3-6 hit *", layers=[f"#T_SP=webanno.custom.{layer}"])
    assert spans(files, content, "Violence") == [("hit", "Violence")]


def test_a_token_that_contradicts_its_offsets_is_refused(files):
    content = tsv("#Text=Anna left Rome", "1-1 0-4 Anna _", "1-2 4-8 left _", "1-3 8-12 Rome LOC")
    assert "says that it is “Rome”" in files.problems(spans, files, content)[0]


def test_a_projects_export_has_a_file_per_document_and_annotator(files):
    content = files.zip(
        {
            "study/annotation/letter.txt/ana.tsv": letter("PER"),
            "study/annotation/letter.txt/ben.tsv": tsv("#Text=Anna left.", "1-1 0-4 Anna", layers=()),
            "study/annotation/letter.txt/INITIAL_CAS.tsv": letter("_"),
            "study/curation/letter.txt/CURATION_USER.tsv": letter("LOC"),
            "study/source/letter.txt": "Anna\nleft.\n",
            "study/exportedproject.json": "{}",
        }
    )
    assert files.marked(content, name="all.zip") == [
        ("letter", "ana", [("Anna", "PER")]),
        ("letter", "ben", []),
    ]
    read = files.standalone(content, "all.zip")
    assert [document.text for document in read.labels.documents] == ["Anna\nleft.\n"]
    assert "CURATION_USER" in " ".join(read.notes)
    assert files.proposed(content, "all.zip") == (["ana", "ben"], {"entity": ("spans", "PER")})


def test_a_text_that_nobody_opened_is_a_document_too(files):
    content = files.zip(
        {"annotation/a.txt/ana.tsv": letter("PER"), "source/a.txt": "Anna left.", "source/b.txt": "Rome"}
    )
    read = files.documents(content, "all.zip")
    assert [(one.id, one.text) for one in read.documents] == [("a", "Anna left."), ("b", "Rome")]
    assert files.marked(content, name="all.zip") == [("a", "ana", [("Anna", "PER")])]
    assert "nobody opened" in " ".join(files.standalone(content, "all.zip").notes)


def test_the_curation_folder_alone_is_gold(files):
    content = files.zip({"curation/letter.txt/CURATION_USER.tsv": letter("PER")})
    read = files.gold(content, files.question("spans", "PER"), "gold.zip")
    assert read.values == {"letter": [{"start": 0, "end": 4, "category": "PER"}]}


@pytest.mark.parametrize("folder", ["", "exports/"])
def test_loose_files_are_annotators_if_they_share_a_text_and_otherwise_documents(files, folder):
    both = files.zip({f"{folder}ana.tsv": letter("PER"), f"{folder}ben.tsv": letter("LOC")})
    same = files.marked(both, name="all.zip")
    assert ([name for _, name, _ in same], same[0][0]) == (["ana", "ben"], same[1][0])
    other = files.zip({"a.tsv": letter("PER"), "b.tsv": tsv("#Text=Rome", "1-1 0-4 Rome LOC")})
    assert [label[:2] for label in files.marked(other, name="ana.zip")] == [("a", "ana"), ("b", "ana")]
