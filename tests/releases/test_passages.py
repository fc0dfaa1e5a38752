"""A release says where each passage stands in its novel."""

import pytest

from tests.cast import TONE
from tests.releases.test_releases import release, rows

NOVEL = "The title\n\nCHAPTER 1\n\nIt rained.\n\n\nCHAPTER 2\n\nIt cleared up.\n"


@pytest.mark.long
@pytest.mark.parametrize("questions", [[TONE], [TONE, TONE | {"key": "mood"}]], ids=["one", "all"])
def test_passages_can_be_put_back_into_their_file(make_cast, questions):
    cast = make_cast(questions)
    cast.lead.upload("documents/import/", NOVEL, "novel.txt", {"passages": "chapters"})
    cast.lead.upload("documents/import/", "id,text,private\nother,Alone,secret\n")
    cast.lead.upload("rounds/import/", "id,annotator,tone\nnovel-2,cy,neg\nnovel-3,cy,pos\n")
    cast.lead.post("gold/all/", rounds=[1], strategy="majority")
    assert "line" not in rows(release(cast, gold=None)[1]["data/train.jsonl"])[0]

    cast.lead.put("documents/passages/", file_field="file", position_field="passage")
    assert "file, passage, line" in cast.lead.page("releases/")
    _, files = release(cast, gold=None)
    released = rows(files["data/train.jsonl"])
    assert [(row["file"], row["passage"]) for row in released] == [("novel.txt", "2"), ("novel.txt", "3")]
    for row in released:
        assert "\n".join(NOVEL.split("\n")[int(row["line"]) - 1 :]).startswith(row["text"])
        assert "private" not in row
    assert "placed by file, passage and line" in files["README.md"]
    assert "Shown to annotators" not in files["README.md"]
