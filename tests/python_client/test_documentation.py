"""The Python in the manual, in the pages and in `examples/` runs as it is written."""

import html
import re
import runpy
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest

from goldsmith_client import Goldsmith
from tests.cast import ALL_TYPES, PREFERENCE, TONE
from tests.python_client.adapters import project_of

pytestmark = pytest.mark.usefixtures("as_lead")

ROOT = Path(__file__).parents[2]
TRUTH = pd.DataFrame(
    {"id": f"d{n}", "text": f"A {word} day number {n}", "label": label}
    for n, (word, label) in enumerate([("lovely", "pos"), ("awful", "neg")] * 15)
)


def python_in(page):
    blocks = re.findall(r"^ *```python\n(.*?)^ *```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    return "".join(map(textwrap.dedent, blocks))


def run(page):
    code = python_in(page)
    assert "goldsmith_client" in code
    exec(compile(code, page, "exec"), {})


def test_each_page_with_a_curl_line_has_the_python_too():
    pages = [page for page in (ROOT / "docs").glob("*.md") if re.search(r"curl +-.*Bearer", page.read_text())]
    assert len(pages) > 5
    assert [page.name for page in pages if "goldsmith_client" not in python_in(page)] == []


@pytest.mark.slow
def test_the_clients_own_page(tmp_path):
    run("docs/python.md")
    assert {file.name for file in tmp_path.iterdir()} == {"leaderboard.tex", "payments.csv", "reviews.zip"}


@pytest.mark.long
def test_the_pages_on_importing_and_runs(tmp_path):
    goldsmith = Goldsmith()
    goldsmith.create_project("My chats", PREFERENCE)
    goldsmith.create_project("My study", TONE).import_gold(TRUTH)
    (tmp_path / "replies.csv").write_text("prompt,model,reply\nHi,x,Yes\nHi,y,No\n")
    (tmp_path / "labels.csv").write_text("tweet_id,annotator,label\nd0,A,pos\nd1,A,x\n")
    (tmp_path / "predictions.csv").write_text("id,label\nd0,pos\n")
    for page in ("preferences", "files", "runs", "learner", "moving"):
        run(f"docs/{page}.md")

    (tmp_path / "labels.csv").write_text("id,text,annotator,label\n1,Lovely,A,pos\n1,Lovely,B,pos\n")
    (tmp_path / "predictions.csv").write_text("id,label\n1,pos\n")
    run("docs/api.md")


@pytest.mark.long
def test_the_pages_that_use_the_demo():
    project = Goldsmith().create_project("Dime novels", TONE)
    project.import_labels(pd.concat(TRUTH.assign(annotator=name) for name in "AB"))
    for size in range(27, 31):
        gold = project.import_gold(TRUTH.head(size))
    project.draw_split(dev=0.3)
    gold.submit(TRUTH, model="Naive Bayes", split=1, part="dev")
    TRUTH[["id"]].assign(tone="pos").to_json("predictions.jsonl", orient="records", lines=True)
    for page in ("docs/models.md", "docs/agreement.md", "client/README.md"):
        run(page)


@pytest.mark.long
@pytest.mark.parametrize(("page", "runs"), [("models/?gold=1", 1), ("models/", 2)])
def test_the_python_on_the_models_page(make_cast, page, runs):
    cast = make_cast([TONE, ALL_TYPES[3]], slug="two")
    project = project_of(cast.lead)
    project.import_gold(TRUTH, question="tone")
    project.import_gold(TRUTH.assign(label=3), question="heat")
    project.draw_split(dev=0.3)
    TRUTH[["id"]].assign(tone="pos", heat=2).to_json("predictions.jsonl", orient="records", lines=True)
    exec(
        html.unescape(
            re.search(r"<code>(from goldsmith_client.*?)</code>", cast.lead.page(page), re.DOTALL)[1]
        ),
        {},
    )
    assert project.runs()["model"].tolist() == ["my-model"] * runs


@pytest.mark.slow
def test_the_script_that_cross_validates(cast, monkeypatch, capsys):
    project = project_of(cast.lead)
    project.draw_split(project.import_gold(TRUTH), folds=3)
    monkeypatch.setattr(sys, "argv", ["cross_validate.py", "study", "1", "1"])
    runpy.run_path(str(ROOT / "examples/cross_validate.py"))
    assert "On 30 documents in 3-fold cross-validation" in capsys.readouterr().out
    assert project.runs()["roc_auc"].tolist() == [1, 1]
