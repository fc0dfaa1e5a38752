"""What every type of question can do."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

from annotation.errors import Invalid
from annotation.question_types.columns import CellReader, Column

Value: TypeAlias = Any
"""An answer in its type's canonical form, which is plain JSON. `None` is never one: it means missing."""
ReaderClass: TypeAlias = type[CellReader]  # Within `Question`, `type` is its own attribute.
DERIVED_FIELDS = ("tree", "underlying")
"""The fields of a question that its JSON form lacks."""


@dataclass(frozen=True)
class AnswerContext:
    """What an answer may have to fit: its document, and the answers to the questions before it."""

    text: str
    metadata: Mapping[str, str] = field(default_factory=dict)
    answers: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Example:
    text: str
    document: str | None = None
    """The id of the document that was promoted to this example, if one was."""


@dataclass(frozen=True)
class DraftCategory:
    """A category's fields, unchecked. In a draft, a new category has no key yet."""

    key: str = ""
    """What answers hold. Keep it to rename the category."""
    name: str = ""
    definition: str = ""
    """Markdown."""
    examples: tuple[Example, ...] = ()
    merges: tuple[str, ...] = ()
    """Keys of earlier revisions that now mean this category."""
    parent: str | None = None
    """The key of the category that it lies under. Only a category without children can be chosen."""


@dataclass(frozen=True)
class Category(DraftCategory):
    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.key.strip())
        object.__setattr__(self, "parent", (self.parent or "").strip() or None)
        object.__setattr__(self, "name", self.name.strip() or self.key)
        if not self.key:
            raise Invalid("A category needs a key.")


@dataclass(frozen=True)
class Condition:
    """When a follow-up is asked."""

    question: str
    """The key of an earlier question that has categories."""
    any_of: tuple[str, ...]
    """Its answer must have one of these categories, or one that lies under them."""


@dataclass(frozen=True)
class Part:
    """One piece of an answer as people read it: a category, a number, a marked span, or a relation."""

    name: str
    position: int | None = None
    """The category's place in the question, which gives it its colour."""
    span: tuple[int, int] | None = None
    ends: "tuple[Part, Part] | None" = None
    """The spans that a relation leads from and to."""

    @property
    def marks(self) -> "tuple[Part, ...]":
        """The spans that it is or links."""
        return self.ends or ((self,) if self.span else ())

    def quoted(self, text: str) -> "list[tuple[Part, str]]":
        """Its `marks`, each with its words."""
        return [(mark, text[slice(*mark.span)]) for mark in self.marks if mark.span]


@dataclass(frozen=True)
class Setting:
    """An option of a question type. The editor and the OpenAPI schema are built from these."""

    name: str
    label: str
    hint: str
    default: object
    shapes_answers: bool
    """If not, rounds that differ in it have asked the same."""


def setting(default: Any, label: str, hint: str = "", *, shapes_answers: bool = True) -> Any:
    return field(default=default, metadata={"label": label, "hint": hint, "shapes_answers": shapes_answers})


@dataclass(frozen=True, kw_only=True)
class Question(ABC):
    """What is asked of each document. Each type is a subclass, and checks itself on construction.

    The methods' defaults are those of a type without categories.
    """

    type: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str]
    reader_class: ClassVar[ReaderClass]
    fewest_categories: ClassVar[int] = 0
    """Zero for a type that has none, or none of the lead's own."""
    fixed_categories: ClassVar[tuple[Category, ...]] = ()
    """Those that every question of the type has, in place of any others."""
    ordered: ClassVar[bool] = False
    """Whether the order of the categories means something."""
    may_be_empty: ClassVar[bool] = False
    """The empty list is an answer."""
    file_formats: ClassVar[Mapping[str, str]] = {}
    """The formats, other than tables, that its answers can be downloaded in: their names, by suffix."""
    over_type: ClassVar[str] = ""
    """Where answers are made from an earlier question's, as relations are from spans: that one's type."""

    key: str
    prompt: str = ""
    section: str = ""
    """A heading. Neighbouring questions with the same one are shown together."""
    ask_if: Condition | None = None
    """Makes it a follow-up, which is asked only after certain answers."""
    categories: tuple[Category, ...] = ()
    tree: tuple[Category, ...] = ()
    """Empty unless categories have parents. Then it has them all, and `categories` has only the leaves."""
    optional: bool = setting(False, "Optional", "Annotators may leave it unanswered.")

    @property
    def name(self) -> str:
        return self.prompt or self.key

    @property
    def over(self) -> str:
        """The key of the question that it is over, if its type has an `over_type`."""
        return ""

    @property
    def underlying(self) -> "Question | None":
        """That question, once `bound_to` has found it."""
        return None

    @property
    def depends_on(self) -> list[str]:
        """The keys of the questions that it follows up on or is over."""
        return [key for key in (self.ask_if and self.ask_if.question, self.over) if key]

    def bound_to(self, earlier: Mapping[str, "Question"]) -> Self:
        """The question with its `underlying` one, which is among the `earlier`. Raises `Invalid`."""
        return self

    @property
    def reply_fields(self) -> tuple[str, ...]:
        """The metadata fields with the replies that it compares, if it compares any."""
        return ()

    @property
    def system_fields(self) -> tuple[str, ...]:
        """The metadata fields that say who wrote those replies."""
        return ()

    def replies(self, metadata: Mapping[str, str]) -> dict[str, str]:
        """A document's replies, each by the answer that prefers it."""
        return {}

    def as_shown(self, *, swapped: bool) -> Self:
        """The question with its answers named as they were at the desk."""
        return self

    @property
    def all_categories(self) -> tuple[Category, ...]:
        """The categories with those that they lie under, each before its children."""
        return self.tree or self.categories

    @cached_property
    def paths(self) -> dict[str, tuple[Category, ...]]:
        """For each category's key, the categories from the top of the tree down to it."""
        paths: dict[str, tuple[Category, ...]] = {}
        for category in self.all_categories:
            paths[category.key] = (*paths.get(category.parent or "", ()), category)
        return paths

    @property
    def depth(self) -> int:
        """The number of levels in the tree: 1 without parents, and 0 without categories."""
        return max(map(len, self.paths.values()), default=0)

    def keys_at_level(self, level: int) -> dict[str, str]:
        """Maps each category to its ancestor at this level, counted from 1 at the top, for `rekey`."""
        return {category.key: self.paths[category.key][:level][-1].key for category in self.categories}

    def at_level(self, level: int) -> Self:
        """The question with its tree cut off below this level."""
        return self.with_tree([c for c in self.all_categories if len(self.paths[c.key]) <= level])

    def with_tree(self, tree: Sequence[Category]) -> Self:
        """The question with these categories, each before its children. Namesakes get a parent's name."""
        if not self.tree and not any(category.parent for category in tree):
            return self
        parents, names = {c.parent for c in tree}, {c.key: c.name for c in tree}
        leaves = [category for category in tree if category.key not in parents]
        uses = Counter(leaf.name for leaf in leaves)
        told_apart = (
            replace(leaf, name=f"{leaf.name} ({names[leaf.parent]})")
            if leaf.parent and uses[leaf.name] > 1
            else leaf
            for leaf in leaves
        )
        return replace(self, categories=tuple(told_apart), tree=tuple(tree))

    @classmethod
    def json_fields(cls) -> list[Field[Any]]:
        """In JSON, `categories` lists the whole tree."""
        return [f for f in fields(cls) if f.name not in DERIVED_FIELDS]

    @classmethod
    def settings(cls) -> list[Setting]:
        return [Setting(f.name, default=f.default, **f.metadata) for f in fields(cls) if f.metadata]

    @classmethod
    def suits(cls, name: str, cells: Sequence[str]) -> bool:
        """Whether a column of this name, with these distinct cells, looks like answers of this type."""
        return False

    @classmethod
    def suits_table(cls, columns: Sequence[str]) -> bool:
        """Whether a file with these columns has all else that the type needs."""
        return True

    @classmethod
    def propose(cls, key: str, cells: Sequence[str], column: Column) -> Self:
        """A question that can read these distinct cells, of which the commonest come first."""
        return cls(key=key)

    @classmethod
    def mentions(cls, cell: str) -> list[str]:
        """The categories in a cell as it spells them, whether or not any question has them."""
        return []

    @abstractmethod
    def clean(self, value: object, context: AnswerContext | None) -> Value:
        """The canonical form of an answer; raises `Invalid`. Without a `context`, it ignores the document."""

    def reader(self, column: Column) -> CellReader:
        """What reads this question's answers from a column of a file."""
        return self.reader_class(self, column)

    @property
    def model_schema(self) -> dict[str, Any]:
        """The JSON schema of the answer that a language model is asked for."""
        return {"type": "string"}

    @property
    def model_format(self) -> str:
        """The same in words that follow "Answer with", since some servers don't show a model the schema."""
        return "a string."

    def from_model(self, answer: object, context: AnswerContext) -> Value:
        """The canonical form of a language model's answer; raises `Invalid`."""
        return self.clean(answer, context)

    def mirrored(self, value: Value) -> Value:
        """The answer as it would be with the replies on each other's sides."""
        return value

    @abstractmethod
    def parts(self, value: Value) -> list[Part]:
        """The answer for display. No parts means "none of these"."""

    def marks(self, value: Value, underlying: Value | None = None) -> tuple[list[Value], list[Value]]:
        """An answer as the `file_formats` take it: spans, and the relations between them."""
        return [], []

    @property
    def own_words(self) -> bool:
        """Whether an answer is a text that its annotator wrote, which may quote or name anything."""
        return False

    def stand_in(self, text: str) -> str | None:
        """What must take the place of an erased text for the answers on it to stay valid, if anything."""
        return None

    def keys_in(self, value: Value) -> list[str]:
        """The category keys that an answer uses."""
        return []

    def choices(self, value: Value) -> dict[str, Hashable]:
        """The answer as single choices, each of which the alert on drifting compares between annotators.

        Each category is a choice of its own, under its key, and is left out where the answer doesn't use it.
        A type whose whole answer is one choice gives that under the empty key.
        """
        return dict.fromkeys(self.keys_in(value), True)

    def rekey(self, value: Value, keys: Mapping[str, str]) -> Value:
        """The answer with its categories replaced. `keys` must hold all that it uses."""
        return value

    def check_over(self, value: Value, underlying: Value | None) -> None:  # noqa: B027
        """Raises `Invalid` if the answer uses what this answer to the underlying question lacks."""

    def within(self, value: Value, underlying: Value | None) -> Value:
        """The answer without what `check_over` would refuse."""
        return value

    def underlying_answer(self, value: Value) -> Value | None:
        """The least answer to the underlying question that this one needs."""
        return None

    def rekey_underlying(self, value: Value, keys: Mapping[str, str]) -> Value:
        """As `rekey`, for the categories of the underlying question."""
        return value

    @classmethod  # noqa: B027
    def check_examples(cls, categories: Sequence[Category]) -> None:
        """Raises `Invalid` if these categories' examples contradict each other. A stored revision's may."""

    def check_markdown(self) -> None:  # noqa: B027
        """Raises `Invalid` if it can't be answered on a text that is shown as Markdown."""

    @property
    def leeway(self) -> float:
        """How far apart two answers may be and still agree. Only numbers can have any."""
        return 0

    def lacking(self, value: Value, other: Value) -> Value | None:
        """What `value` has and `other` lacks. None if answers are short enough to be compared whole."""
        return None

    def credit(self, value: Value, expected: Value) -> float:
        """How right an answer is, from 0 to 1. One that is compared part by part gets its F1."""
        if self.agree([value, expected]):
            return 1
        if (extra := self.lacking(value, expected)) is None:
            return 0
        return 2 * (len(value) - len(extra)) / (len(value) + len(expected))

    def agree(self, values: Sequence[Value]) -> bool:
        """Whether these answers to one document leave nothing to dispute."""
        return all(value == values[0] for value in values)
