"""What a lead asks of a language model, and what a run remembers of it."""

from dataclasses import dataclass
from typing import Any

from annotation.results import Inline, Internal

LONGEST_INSTRUCTIONS = 20_000
LONGEST_MODEL = 200
DEFAULT_TOKENS, MOST_TOKENS = 2_048, 128_000
MOST_TEMPERATURE = 2
TRIAL_SIZE = 10


@dataclass(frozen=True, kw_only=True)
class Using:
    server: str
    model: str
    """As the server knows it."""
    instructions: str = ""
    temperature: float = 0.0
    max_tokens: int = DEFAULT_TOKENS
    """The most that a reply may have."""
    seed: int | None = None

    def __post_init__(self) -> None:
        # A page and a program that mean the same must share their replies.
        vars(self).update(
            instructions=self.instructions.replace("\r\n", "\n").strip(), temperature=float(self.temperature)
        )

    @property
    def parameters(self) -> dict[str, Any]:
        seeded = {} if self.seed is None else {"seed": self.seed}
        return {"model": self.model, "temperature": self.temperature, "max_tokens": self.max_tokens, **seeded}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A run's `recipe`. Its figures are of the replies, which the runs of one job share."""

    using: Inline[Using]
    url: str
    """Where the texts went. Empty if that was before the project was moved here."""
    refused: list[str]
    """The parameters that the server wouldn't take. `max_tokens` then went as `max_completion_tokens`."""
    served_by: list[str]
    """The model as the replies named it."""
    questions: list[str]
    """The keys of all that the prompt asked."""
    prompt_tokens: int
    completion_tokens: int
    abstentions: dict[str, int]
    """How many of the run's documents have no answer, for each reason."""
    prompt_id: Internal[int]
    last_completion: Internal[int]
    """A later reply to the same prompt is another run's."""
