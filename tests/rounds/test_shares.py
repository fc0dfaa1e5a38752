"""A round can always be finished by those who are there, and never gets more labels than its overlap."""

import random
from collections import Counter

import pytest

from annotation.accounts.services import set_active
from annotation.labels import services as labels
from annotation.labels.services import LabelSubmission, LateLabel
from annotation.rounds import services as rounds
from annotation.rounds.queries import get_participant
from tests.rounds.test_claims import POS, next_id, work

THREE = ["ana", "ben", "eve"]
WAYS_TO_LEAVE = {
    "taken out": lambda cast: cast.lead.delete("rounds/1/annotators/eve/"),
    "removed": lambda cast: cast.lead.delete("members/eve/"),
    "made a modeller": lambda cast: cast.lead.patch("members/eve/", role="modeller"),
    "switched off": lambda cast: set_active(cast.expert.account, active=False),
}


def remaining(cast):
    return {row["annotator"]: row["remaining"] for row in cast.lead.get("rounds/1/progress/")["annotators"]}


@pytest.mark.parametrize("way", WAYS_TO_LEAVE)
def test_a_leavers_share_is_reassigned_to_the_others(cast, way):
    cast.add_documents(9)
    cast.open_round(THREE, overlap=1)
    work(cast.expert, limit=1)
    WAYS_TO_LEAVE[way](cast)
    assert remaining(cast) == {"ana": 4, "ben": 4, "eve": 0}


def test_someone_who_is_switched_off_is_in_no_new_or_reopened_round(cast):
    cast.add_documents(2)
    cast.open_round(overlap=1)
    cast.lead.post("rounds/1/close/")
    set_active(cast.ben.account, active=False)
    cast.lead.post("rounds/", annotators=["ben"], overlap=1, expect=400)
    cast.lead.post("rounds/1/reopen/")
    assert remaining(cast) == {"ana": 2, "ben": 0}


def test_what_nobody_had_room_for_goes_to_a_newcomer_or_under_a_higher_cap(cast):
    cast.add_documents(8)
    cast.open_round(overlap=1, cap=4)
    cast.lead.delete("rounds/1/annotators/ben/")
    cast.lead.patch("rounds/1/", cap=5)
    assert remaining(cast) == {"ana": 5, "ben": 0}
    cast.lead.post("rounds/1/annotators/", annotator="eve")
    assert remaining(cast) == {"ana": 5, "ben": 0, "eve": 3}


def test_a_skipped_document_joins_someone_elses_share(cast):
    cast.add_documents(2)
    cast.open_round(overlap=1)
    cast.ana.post("rounds/1/labels/", document=next_id(cast.ana), skip=True)
    assert remaining(cast) == {"ana": 0, "ben": 2}


def test_the_lead_is_asked_for_another_annotator_only_if_one_is_needed(cast):
    cast.add_documents(2)
    for number, done in ((1, ["d0", "d1"]), (2, ["d0"])):
        cast.open_round()
        for document in done:
            cast.ben.post(f"rounds/{number}/labels/", document=document, answers=POS)
        cast.lead.delete(f"rounds/{number}/annotators/ben/")
    assert "Add someone" not in cast.lead.page("rounds/1/")
    assert "Add someone" in cast.lead.page("rounds/2/")


def test_looking_ahead_never_blocks_a_documents_owner(cast):
    cast.add_documents(30)
    round = cast.open_round(THREE, overlap=2)
    work(cast.ana, limit=20)
    on_her_screen = next_id(cast.ana, ahead=5)
    work(cast.ben)
    work(cast.expert)
    assert [place.document.key for place in round.places.filter(filled=False)] == [on_her_screen]

    cast.ana.delete("rounds/1/next/")
    assert work(cast.ben) + work(cast.expert) == [on_her_screen]
    assert round.labels.counted().count() == 60


def test_a_lapsed_claim_is_the_last_that_anyone_takes(cast):
    cast.add_documents(6)
    cast.open_round(overlap=1)
    hers = next_id(cast.ana)
    cast.ana.delete("rounds/1/next/")
    assert work(cast.ben)[5:] == [hers]


class Simulation:
    """People who label, skip, look ahead, step away, leave and come back at random."""

    def __init__(self, cast, seed):
        self.random, self.lead = random.Random(seed), cast.lead.member
        self.people = {p.account.username: p.member for p in (cast.ana, cast.ben, cast.expert, cast.lead)}
        self.documents = cast.add_documents(8)
        overlap, share = self.random.randint(1, 3), self.random.choice([0.5, 1])
        self.round = cast.open_round(list(self.people), overlap=overlap, overlap_share=share)
        self.room = Counter(self.round.places.values_list("document", flat=True))

    def at_work(self):
        return list(self.round.participants.filter(left_at=None).select_related("round"))

    def step(self):
        name = self.random.choice(list(self.people))
        person, ahead = get_participant(self.people[name], 1), self.random.choice([0, 2, 5])
        action = self.random.choices(["label", "skip", "any", "look", "away", "leave"], [5, 1, 2, 3, 1, 1])[0]
        if person.left_at:
            rounds.join_round(self.lead, self.round, name)
        elif action == "leave":
            rounds.leave_round(self.lead, self.round, name)
        elif action == "away":
            labels.let_claims_lapse(person)
        elif action == "any":
            try:
                self.save(person, self.random.choice(self.documents), skip=self.random.random() < 0.3)
            except LateLabel:
                assert person.round.labels.filter(late=True).exists()
        elif (held := labels.next_documents(person, ahead=ahead).documents) and action != "look":
            self.save(person, held[0], skip=action == "skip", ahead=ahead)

    def save(self, person, document, *, skip=False, ahead=0):
        labels.save_label(person, document, LabelSubmission({} if skip else POS, skip=skip), ahead=ahead)

    def check(self):
        answered = list(self.round.labels.counted().values_list("document", "annotator"))
        assert Counter(document for document, _ in answered) <= self.room
        assert sorted(answered) == sorted(
            self.round.places.filter(filled=True).values_list("document", "holder")
        )
        seen = set(self.round.labels.current().values_list("document", "annotator"))
        at_work = {person.member_id for person in self.at_work()}
        waiting = list(self.round.places.filter(filled=False).values_list("document", "planned_for"))
        planned = [(document, member) for document, member in waiting if member]
        assert len(set(planned)) == len(planned)
        assert not seen & set(planned)
        assert {member for _, member in planned} <= at_work
        for document in {document for document, member in waiting if not member}:
            assert {(document, member) for member in at_work} <= seen | set(planned)

    def finish_without(self, absent):
        """The absent have stepped away, or never came. Nobody else's label may be late."""
        for person in self.at_work():
            labels.let_claims_lapse(person)
        present = [person for person in self.at_work() if person.member_id != absent.pk]
        for person in present:
            while held := labels.next_documents(person, ahead=2).documents:
                self.save(person, held[0], ahead=2)
        seen = set(self.round.labels.current().values_list("document", "annotator"))
        for document in self.round.places.filter(filled=False).values_list("document", flat=True):
            assert {(document, person.member_id) for person in present} <= seen


@pytest.mark.long
@pytest.mark.parametrize("seed", range(12))
def test_shares_add_up_and_overlap_holds_whatever_people_do(cast, seed):
    simulation = Simulation(cast, seed)
    for _ in range(40):
        simulation.step()
        simulation.check()
    simulation.finish_without(cast.expert.member)
    simulation.check()
