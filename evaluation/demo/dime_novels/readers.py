"""The simulated annotators. They follow the rules that they were given, and otherwise their own leanings."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from annotation.documents.models import Document
from annotation.labels.services import Submission
from evaluation.demo import cast
from evaluation.demo.dime_novels.guideline import CATEGORIES, QUESTION

CONVICTION = 0.85
"""How often a reader goes by their leaning, where the guideline leaves the matter open."""

READINGS = {
    "threat": {
        "violence": "A promise to kill seems violent enough to me.",
        "peril": "Only a threat so far. Nobody has been touched.",
        "neither": "Just talk, I think.",
    },
    "accident": {
        "violence": "Somebody is badly hurt, so I call it violent.",
        "peril": "Dangerous, but nobody meant it.",
        "neither": "Bad luck, and the danger is over.",
    },
    "damage to things": {
        "violence": "Plenty of force here, though only against things.",
        "neither": "Only property suffers. Does that count?",
    },
    "aftermath": {
        "violence": "We don't see it done, but we see what it did.",
        "peril": "Whoever did this may still be about.",
        "neither": "It is all over before the passage starts.",
    },
    "figure of speech": {
        "violence": "Strong words. I may be reading too fast.",
        "neither": "Only a manner of speaking.",
    },
    "borderline": {
        "violence": "I could argue this one either way.",
        "peril": "I can't tell whether harm was meant.",
        "neither": "Rough, but is it more than that?",
    },
}
"""For each kind of passage that can be read in several ways: the answers, and what may be said for them."""


@dataclass(frozen=True)
class Reader:
    leanings: Mapping[str, str]
    slips: float
    doubts: float
    """How often they mark an open case as unsure, and say why."""
    words_a_second: float

    def read(self, document: Document, rules: Mapping[str, str], chance: Random) -> Submission:
        kind = document.metadata["kind"]
        seconds = (1 + len(document.text.split()) / self.words_a_second) * chance.lognormvariate(0, 0.3)
        if kind in rules:
            answer = chance.choice(CATEGORIES) if chance.random() < self.slips else rules[kind]
            return Submission({QUESTION: answer}, seconds=round(seconds, 1))
        seconds = round(seconds * chance.uniform(1.2, 2.5), 1)
        unsure = chance.random() < self.doubts
        if unsure and chance.random() < 0.1:
            return Submission(skip=True, comment="The guideline doesn't cover this.", seconds=seconds)
        convinced = kind in self.leanings and chance.random() < CONVICTION
        answer = self.leanings[kind] if convinced else chance.choice(list(READINGS[kind]))
        comment = READINGS[kind][answer] if unsure else ""
        return Submission({QUESTION: answer}, unsure=unsure, comment=comment, seconds=seconds)


def _leanings(threat: str, accident: str, damage: str, aftermath: str) -> dict[str, str]:
    return {
        "threat": threat,
        "accident": accident,
        "damage to things": damage,
        "aftermath": aftermath,
        "figure of speech": "neither",
    }


READERS = {
    cast.HAWK: Reader(_leanings("violence", "violence", "violence", "violence"), 0.03, 0.1, 3.5),
    cast.DOVE: Reader(_leanings("neither", "peril", "neither", "neither"), 0.03, 0.3, 2.8),
    cast.OWL: Reader(_leanings("peril", "neither", "neither", "peril"), 0.01, 0.4, 2.0),
    cast.HARE: Reader(_leanings("peril", "violence", "violence", "neither"), 0.1, 0.05, 7.0),
}
