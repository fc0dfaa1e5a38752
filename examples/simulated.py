"""Made-up reviews and simulated participants, so that crowd_study.ipynb runs without Prolific."""

import random
import re

import pandas as pd
import requests

WORDS = {"pos": ["lovely", "friendly", "superb", "spotless"], "neg": ["awful", "rude", "dreary", "filthy"]}
OTHER = {"pos": "neg", "neg": "pos"}


def reviews(count):
    """`id`, `text` and `year`, with the true `label`. The reviews of 2024 are kinder."""
    chance, rows = random.Random(1), []
    for number in range(count):
        year = chance.choice([2023, 2024])
        label = "pos" if chance.random() < (0.7 if year == 2024 else 0.4) else "neg"
        place, word = chance.choice(["hotel", "café", "campsite"]), chance.choice(WORDS[label])
        rows.append((f"{number:03}", f"Visit {number}: we found the {place} {word}.", year, label))
    return pd.DataFrame(rows, columns=["id", "text", "year", "label"])


def take_part(link, prolific_id, reviews, *, in_practice=1.0, at_work=0.95):
    """Does what a participant's browser does, and answers these shares of the documents rightly."""
    truth, chance = dict(zip(reviews["id"], reviews["label"], strict=True)), random.Random(prolific_id)
    with requests.Session() as browser:

        def post(page, url, **content):
            token = re.search(r'"X-CSRFToken": "(\w+)"', page.text)[1]
            answer = browser.post(url, headers={"X-CSRFToken": token, "Referer": page.url}, **content)
            answer.raise_for_status()
            return answer

        consent = browser.get(link, params={"PROLIFIC_PID": prolific_id})
        if 'name="consent"' not in consent.text:
            return  # The round has no work left.
        progress = post(consent, consent.url, data={"consent": 1})
        for accuracy in (in_practice, at_work):
            desk = post(progress, progress.url)
            if "/work/" not in desk.url:
                return
            routes = re.sub(r"/projects/([^/]+)/work/", r"/api/v1/projects/\1/rounds/", desk.url)
            document = post(desk, f"{routes}next/").json()["next"]
            while document:
                right = truth[document["id"]]
                answers = {"tone": right if chance.random() < accuracy else OTHER[right]}
                label = {"document": document["id"], "answers": answers, "seconds": chance.uniform(5, 15)}
                document = post(desk, f"{routes}labels/", json=label).json()["next"]
        post(progress, progress.url)
