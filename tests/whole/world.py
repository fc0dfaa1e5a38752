"""A project in which everything has happened, and a walk through all of its pages."""

import re
from collections import deque
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qs, urljoin, urlsplit

from django.urls import get_resolver, resolve

from tests.client import json_lines

FORM = re.compile(r"<form\b[^>]*>.*?</form>", re.DOTALL)


def furnish(cast, size=8, word=lambda name: name):
    """All that users can type comes from `word`. `size` is the number of documents, and of much else."""
    lead, keys = cast.lead, [word("yes"), word("no"), word("maybe")]
    ids = [word(f"id{n}") for n in range(size)]
    coders = [word(f"coder{n}") for n in range(size // 2)]
    categories = [
        {"key": key, "name": word("Name " + key[-2:]), "definition": word("Definition")} for key in keys
    ]
    question = {"key": "tone", "type": "single_label", "prompt": word("Prompt"), "categories": categories}

    def upload(path, rows, **options):
        return lead.upload(path, json_lines(rows)[1], word("file") + ".jsonl", **options)

    def guess(n, wrong):
        return keys[(n + (n % wrong == 0)) % 3]

    lead.patch("", name=word("Study"), description=word("Description"), target=0.8)
    documents = [
        {"id": id, "text": word(f"Text {n}"), word("field"): word(f"value{n % 2}")}
        for n, id in enumerate(ids)
    ]
    upload("documents/import/", documents, options={"context": [word("field")]})
    lead.put("documents/passages/", position_field=word("field"))
    for wrong in (2, 3):
        lead.post(
            "revisions/", guideline=word(f"Guideline {wrong}"), questions=[question], summary=word("Summary")
        )
        labels = (
            {
                "id": id,
                "annotator": coder,
                "tone": guess(n, wrong) if m == 0 else keys[n % 3],
                "comment": word("Comment"),
            }
            for n, id in enumerate(ids)
            for m, coder in enumerate(coders)
        )
        upload("rounds/import/", labels)
    lead.put("rounds/2/disagreements/cause/", document=ids[0], cause="slip")
    cast.expert.post("adjudications/", document=ids[0], value=keys[0], reason=word("Reason"))
    cast.expert.post("disputes/", document=ids[1], note=word("Note"))
    for strategy in ("expert", "majority"):
        lead.post("gold/", rounds=[2], strategy=strategy)
    lead.post("splits/", gold=2, kind="kfold", k=2, group_by=word("field"))
    for wrong in range(2, 2 + size // 4):
        predictions = [
            {
                "id": id,
                "label": guess(n, wrong),
                "scores": {key: 0.6 if key == guess(n, wrong) else 0.2 for key in keys},
            }
            for n, id in enumerate(ids)
        ]
        cast.modeller.post("gold/2/runs/", model=word(f"model{wrong}"), predictions=predictions)
    unscored = [{"id": id, "label": keys[0] if n else None} for n, id in enumerate(ids)]
    cast.modeller.post("runs/", model=word("unscored"), predictions=unscored)
    lead.post("runs/", model=word("learner"), using={"learner": 2, "split": 1})
    lead.post("releases/", gold=2)

    run = cast.project.runs.latest("pk")
    cast.open_round(name=word("Round"), suggestions={"run": run.pk})
    for id in ids[: size // 2]:
        cast.ana.post(
            "rounds/3/labels/", document=id, answers={"tone": keys[0]}, unsure=True, comment=word("Hm")
        )
        thread = cast.ana.post("threads/", text=word("Question"), round=3, document=id)
        lead.post(f"threads/{thread['id']}/replies/", text=word("Reply"), clarifies=True)
        lead.post("invitations/", role="annotator", note=word("Invitee"))
    lead.post("draft/examples/", document=ids[-1], category=keys[0])


def furnish_practice(cast, word=lambda name: name):
    """Goes on after `furnish`: `cy` passes and `dee` fails round 4, a practice. Round 5 has hidden checks."""
    lead, cy, dee = cast.lead, cast.join("cy"), cast.join("dee")
    gold = {row["id"]: row["label"] for row in lead.rows("gold/2/items.jsonl")}
    new = [word(f"new{n}") for n in range(4)]
    cast.add_documents({id: word("Text") for id in new})

    def work(person, number, answer):
        upcoming = person.post(f"rounds/{number}/next/")["next"]
        while upcoming:
            label = {"document": upcoming["id"], "answers": {"tone": answer(upcoming["id"])}}
            upcoming = person.post(f"rounds/{number}/labels/", **label, comment=word("Hm"))["next"]

    design = {"name": word("Round"), "annotators": ["cy", "dee"]}
    decided = {"source": "selection", "ids": [word("id0"), word("id1")]}
    lead.post("rounds/", **design, practice={"gold": [2]}, sample=decided)
    checks, sample = {"gold": [2], "share": 0.5}, {"source": "selection", "ids": new}
    lead.post("rounds/", **design, overlap=1, requires=4, checks=checks, sample=sample)
    work(dee, 4, lambda id: word("maybe"))
    work(cy, 4, gold.get)
    work(cy, 5, lambda id: word("no"))
    return cy, dee


def furnish_codebook(cast, word=lambda name: name):
    """Goes on after `furnish`: round 4 has a codebook, with gold and models for all its questions."""
    lead, tone = cast.lead, cast.project.revisions.latest().questions_json[0]
    keys = [category["key"] for category in tone["categories"]]
    leaves = [word("flood"), word("fire"), word("crime")]
    tree = [word("nature"), *({"key": key, "parent": word("nature")} for key in leaves[:2]), leaves[2]]
    condition = {"question": "tone", "any_of": keys[:2]}
    topic = {"key": "topic", "type": "single_label", "categories": tree, "ask_if": condition}
    why = {"key": "why", "type": "text", "optional": True}
    more = [each | {"prompt": word(each["key"]), "section": word("Section")} for each in (topic, why)]
    lead.post("rounds/3/close/")
    lead.post("revisions/", guideline=word("Codebook"), questions=[tone, *more], summary=word("Summary"))
    ids = list(cast.project.documents.order_by("pk").values_list("key", flat=True))

    def answers(n, slip):
        follow_up = {"topic": leaves[(n // 2 + slip) % 3]} if n % 3 < 2 else {}
        return {"tone": keys[n % 3], **follow_up}

    labels = (
        {"id": id, "annotator": word(f"coder{m}"), "why": word("Why"), **answers(n, m == 0 and n % 2)}
        for n, id in enumerate(ids)
        for m in range(3)
    )
    lead.upload("rounds/import/", json_lines(labels)[1], "codebook.jsonl")
    lead.post("gold/all/", rounds=[4], strategy="majority")
    for slip in (0, 1):
        predictions = [{"id": id, **answers(n, slip and n % 2)} for n, id in enumerate(ids)]
        lead.post("gold/all/runs/", model=word(f"wide{slip}"), predictions=predictions)
    lead.post("releases/")
    cast.open_round(name=word("Round"))


def all_routes(patterns=None, prefix=""):
    """Each route's pattern, with its view."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from all_routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern.callback


def kind_of(url):
    """Two addresses of one kind are the same page about different things."""
    parts = urlsplit(url)
    match = resolve(parts.path)
    return match.route, match.kwargs.get("suffix"), match.kwargs.get("name"), frozenset(parse_qs(parts.query))


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    @property
    def links(self):
        targets = (attributes.get({"a": "href", "img": "src"}.get(tag)) for tag, attributes in self.tags)
        return [target for target in targets if target and not target.startswith(("/static/", "#"))]


@dataclass
class Form:
    action: str
    fields: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)


def forms_in(url, html):
    """The page's forms that post, as they stand, with a word in each text field that is empty."""
    for markup in FORM.findall(html):
        (_, own), *tags = Markup(markup).tags
        if own.get("method") != "post":
            continue
        form, select = Form(urljoin(url, own.get("action", ""))), None
        for tag, attributes in tags:
            name, kind, value = attributes.get("name"), attributes.get("type"), attributes.get("value")
            if tag == "button" and kind != "button":
                form.buttons.append((attributes.get("formaction"), {name: value or ""} if name else {}))
            elif tag == "select":
                select = name
            elif tag == "option" and ("selected" in attributes or select not in form.fields):
                form.fields[select] = value
            elif kind in ("checkbox", "radio"):
                form.fields.setdefault(name, []).extend([value or "on"] if "checked" in attributes else [])
            elif tag in ("input", "textarea"):
                form.fields.setdefault(name, []).append(value or ("Typed" if kind in (None, "text") else ""))
        form.fields.pop(None, None)
        yield form


def walk(browser, start="/", kind_of=kind_of):
    """Follows links, to one address of each kind. Gives each with its response and its content."""
    waiting, seen = deque([start]), {kind_of(start)}
    while waiting:
        url = waiting.popleft()
        response = browser.get(url, follow=True)
        content = response.getvalue()
        yield url, response, content
        if response["Content-Type"].startswith("text/html"):
            for link in Markup(content.decode()).links:
                target = urljoin(response.request["PATH_INFO"], link)
                if target.startswith("/") and kind_of(target) not in seen:
                    seen.add(kind_of(target))
                    waiting.append(target)
