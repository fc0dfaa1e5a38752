"""Gold on a preference as `prompt`, `chosen` and `rejected`, the form in which models are trained on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.functional import cached_property

from annotation.errors import Invalid, quote
from annotation.files.chats import Message
from evaluation.gold.models import GoldVersion
from evaluation.splits.exports import GoldExport
from evaluation.splits.parquet import MESSAGES, STRING, Feature

TEXTS = ("prompt", "chosen", "rejected")


def check_replies(version: GoldVersion) -> None:
    if not version.question.reply_fields:
        message = f"{quote(version.question.name)} compares no replies, so none is chosen or rejected."
        raise Invalid(message, code="no_preferences")


@dataclass(frozen=True)
class PreferenceExport(GoldExport):
    """Without ties, and without the items whose labels are withheld."""

    @property
    def name(self) -> str:
        return f"{super().name}-preferences"

    @cached_property
    def context(self) -> dict[str, str]:
        return {name: name for name in self.version.question.reply_fields}

    @cached_property
    def as_chats(self) -> bool:
        """If one prompt is a chat, all are written as messages: a column has one type."""
        return self.version.project.documents.filter(turns__isnull=False).exists()

    @property
    def columns(self) -> list[str]:
        return ["id", *TEXTS, *(["part"] if self.split and not self.part else [])]

    @property
    def features(self) -> list[Feature]:
        return [
            {"name": name, **(MESSAGES if self.as_chats and name in TEXTS else STRING)}
            for name in self.columns
        ]

    def rows(self) -> Iterator[Sequence[object]]:
        for item in self.records():
            replies = self.version.question.replies({k: text for k, text in item.context.items() if text})
            if item.label in replies:
                texts = replies.pop(item.label), *replies.values()
                prompt = item.messages or self._written("user", item.text)
                row = [item.id, prompt, *(self._written("assistant", text) for text in texts)]
                yield [*row, item.part] if self.split and not self.part else row

    def _written(self, role: str, text: str) -> str | list[Message]:
        return [{"role": role, "content": text}] if self.as_chats else text
