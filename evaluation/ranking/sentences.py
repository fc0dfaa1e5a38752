"""A ranking in sentences for a paper's methods."""

from collections.abc import Collection, Iterator, Sequence

from annotation.errors import quote
from annotation.question_types import Question
from annotation.rounds.models import Round
from annotation.web.components import counted, percent
from evaluation.agreement.results import Selection
from evaluation.ranking.results import BY_DOCUMENT, Bias, Ranking
from evaluation.reports.formatting import numbered


def methods(
    ranking: Ranking, rounds: Sequence[Round], question: Question, selection: Selection, refits: int
) -> str:
    return " ".join([*_on_the_votes(ranking, rounds, question, selection), *_on_the_ratings(ranking, refits)])


def sides(rounds: Collection[Round]) -> Iterator[str]:
    """Nothing is known of the sides in an imported round."""
    if paired := [round.number for round in rounds if round.revision.with_replies and not round.imported]:
        yield (
            f"In {numbered('round', paired)}, replies were shown on sides drawn at random for each "
            "annotator, without the names of their systems."
        )


def _on_the_votes(
    ranking: Ranking, rounds: Sequence[Round], question: Question, selection: Selection
) -> Iterator[str]:
    who = counted(ranking.annotators, "simulated annotator" if rounds[0].project.simulated else "annotator")
    yield (
        f"In {numbered('round', (round.number for round in rounds))}, {who} answered {quote(question.name)} "
        f"for {counted(ranking.documents, 'pair')} of replies to {counted(ranking.prompts, 'prompt')}, with "
        f"{counted(ranking.votes, 'vote')}, {counted(ranking.ties, 'tie')} among them."
    )
    if selection.annotators:
        yield "Any other annotators’ votes were left out."
    if selected := [round.number for round in rounds if round.for_disagreement]:
        yield f"The pairs of {numbered('round', selected)} were chosen by earlier labels or a model’s doubts."
    yield from sides(rounds)
    if void := sum(round.voidings.labels() for round in rounds):
        yield f"A further {counted(void, 'label was,labels were')} excluded as void."
    if unrated := ranking.left_out.without_systems + ranking.left_out.same_system:
        yield f"The ratings leave out {counted(unrated, 'vote')} that didn’t compare two known systems."


def _on_the_ratings(ranking: Ranking, refits: int) -> Iterator[str]:
    yield (
        f"The {len(ranking.systems):,} systems were rated by the Bradley–Terry model, as 1000 + 400·log₁₀ of "
        "their strength, with a tie as half a win and one added tie against an average opponent."
    )
    if ranking.groups > 1:
        yield f"They fell into {ranking.groups} groups that were never compared, each rated by itself."
    scope = ", and hold for these prompts only" if ranking.cluster_by == BY_DOCUMENT else ""
    yield (
        f"The 95% intervals are from {refits:,} refits in a Bayesian bootstrap of {ranking.clusters:,} "
        f"{ranking.unit}{scope}."
    )
    yield from _leaning("the reply that was shown first", ranking.left_bias)
    yield from _leaning("the longer reply", ranking.length_bias)


def _leaning(winner: str, bias: Bias) -> Iterator[str]:
    if (share := bias.share).low is not None:
        yield (
            f"Ties aside, {winner} won {percent(share.value)} of {counted(bias.votes, 'vote')} "
            f"(95% CI {percent(share.low)} to {percent(share.high)})."
        )
