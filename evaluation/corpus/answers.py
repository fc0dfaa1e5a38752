"""What people's labels and experts' decisions come to on each document. A tie counts in parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotation.errors import Conflict, quote
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import AnswerMapping
from annotation.question_types.follow_ups import is_asked
from annotation.rounds.models import Round
from evaluation.adjudication.resolving import ResolvedQuestion, resolve
from evaluation.scoring import has_estimate, quantities_of
from evaluation.scoring.consensus.base import voters
from evaluation.scoring.consensus.results import Outcome, Resolution, Votes


@dataclass(frozen=True, eq=False)
class DocumentVotes:
    """Documents with the same votes share one."""

    votes: Votes = ()
    asked: float = 1
    """How far the question applies: 0 for a follow-up that isn't asked, and between for a tie over that."""
    discarded: bool = False
    follows: bool = False
    """Whether `asked` is known from the answers that lead to the question, even if it has none itself."""

    @property
    def counts(self) -> bool:
        return bool(self.votes) or not self.asked


NOT_ASKED, UNANSWERED, DISCARDED = DocumentVotes(asked=0), DocumentVotes(), DocumentVotes(discarded=True)


def verdicts_of(
    rounds: Sequence[Round], revision: Revision, key: str, *, blind: bool
) -> dict[int, DocumentVotes]:
    """By document, in the revision's categories. With `blind`, only of the `usable_labels`."""
    if not rounds:
        return {}
    return _verdicts(
        resolve(revision.project, rounds, keys=[key], unfinished=True, blind=blind)[key], revision
    )


def _verdicts(resolved: ResolvedQuestion, revision: Revision) -> dict[int, DocumentVotes]:
    own: dict[int, DocumentVotes] = {}
    for part in resolved.parts:
        mapping, known = (
            AnswerMapping(resolved.question.key, part.revision, revision),
            dict[int, DocumentVotes](),
        )
        for document in part.documents - part.unanswered:
            voted = resolved.voted[document]
            if id(voted) not in known:
                known[id(voted)] = _verdict(voted, mapping, revision)
            own[document] = known[id(voted)]
        for document in part.unanswered.intersection(resolved.voted):  # An expert has answered it.
            own[document] = _verdict(resolved.voted[document], mapping, revision)
    if resolved.parent is None:
        return own
    parents = _verdicts(resolved.parent, resolved.parent.revision)
    pairs = {document: (parent, own.get(document, UNANSWERED)) for document, parent in parents.items()}
    followed = {pair: _following(resolved, *pair) for pair in set(pairs.values())}
    return {document: followed[pair] for document, pair in pairs.items()}


def _verdict(voted: Resolution, mapping: AnswerMapping, revision: Revision) -> DocumentVotes:
    if voted.outcome is Outcome.DISCARDED:
        return DISCARDED
    votes = ((voted.value, 1),) if voted.outcome is Outcome.EXPERT else voted.votes
    if retired := [key for value, _ in votes for _, key in mapping.retired(value)]:
        raise Conflict(
            f"Some labels have the category {quote(retired[0])}, which can’t be chosen in revision "
            f"{revision.number}. Without them the sample wouldn’t be random. Choose rounds and a run that "
            "have the same categories.",
            field="rounds",
            code="retired_category",
        )
    return DocumentVotes(tuple((mapping(value), count) for value, count in votes))


def _following(follow_up: ResolvedQuestion, parent: DocumentVotes, own: DocumentVotes) -> DocumentVotes:
    if not parent.votes:
        return replace(parent, follows=False)
    condition = follow_up.question.ask_if
    assert condition is not None
    assert follow_up.parent is not None
    if has_estimate(above := follow_up.parent.question):
        asked = quantities_of(above).share_in(parent.votes, condition.any_of)
    else:
        asking = [
            vote
            for vote in parent.votes
            if is_asked(follow_up.question, {above.key: above}, {above.key: vote[0]})
        ]
        asked = voters(asking) / voters(parent.votes)
    return replace(own, asked=asked * parent.asked, follows=True) if asked else NOT_ASKED
