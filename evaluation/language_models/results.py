from dataclasses import dataclass
from typing import Any

from annotation.question_types import Value
from annotation.results import Inline
from evaluation.language_models.answers import Abstention
from evaluation.language_models.recipes import Recipe


@dataclass(frozen=True)
class ServerSummary:
    """A model server. Its key can't be read."""

    name: str
    url: str
    parallel: int
    """How many requests a job has under way at a time."""
    has_key: bool


@dataclass(frozen=True)
class ServerDetails:
    summary: Inline[ServerSummary]
    projects: list[str] | None
    """The slugs of those that may use it. Null for all."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run would send, and where."""

    server: str
    url: str
    revision: int
    questions: list[str]
    """The keys of those that get a run."""
    context: list[str]
    """The metadata fields that go with each text."""
    passages_around: int
    """How many of the passages before each text go with it, and of those after."""
    documents: int
    replies: int
    """Those that have a reply to this prompt. One is sent again only if its metadata has changed."""
    prompt_tokens: int
    """Likely, for the other documents."""
    completion_tokens: int
    measured: bool
    """Whether the tokens rest on the server's own counts of earlier replies."""
    prompt: str
    """The system message."""
    example: str
    """The message about one of the documents."""
    schema: dict[str, Any]

    @property
    def to_send(self) -> int:
        return self.documents - self.replies


@dataclass(frozen=True, kw_only=True)
class ModelReply:
    """What a model said about a document, and what was made of it."""

    id: str
    reply: str
    """As the model wrote it or, where the server failed, its error."""
    swapped: bool
    """Whether it was shown reply B as A, and A as B. The `answers` are turned back."""
    answers: dict[str, Value]
    abstentions: dict[str, Abstention]
    """For each of the other questions."""
    prompt_tokens: int | None
    completion_tokens: int | None


@dataclass(frozen=True)
class Trial:
    """A model's replies on a few documents. A run with the same prompt reuses them."""

    revision: int
    replies: list[ModelReply]


@dataclass(frozen=True)
class RunPrompt:
    """How a language model made a run."""

    recipe: Inline[Recipe]
    prompt: str
    """The system message."""
    schema: dict[str, Any]
