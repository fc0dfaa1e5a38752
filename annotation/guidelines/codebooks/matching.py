"""From what a table lists to a draft's questions. What is there already keeps its key and its labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict
from typing import TypeAlias

from annotation.errors import Invalid, Refusal, quote
from annotation.files.column_names import NO, YES
from annotation.files.table import listed
from annotation.guidelines.codebooks.columns import SETTINGS, YES_OR_NO, plain, type_named
from annotation.guidelines.codebooks.conditions import read_condition, read_over
from annotation.guidelines.codebooks.reading import CRITERIA, ListedCategory, ListedQuestion, Listing
from annotation.guidelines.content import (
    DraftQuestion,
    EditedCategory,
    copied,
    read_draft_questions,
    take_key,
    with_keys,
    wording,
)
from annotation.guidelines.references import DraftItem, drop_conflicting_merges, handle
from annotation.guidelines.services import check_successor
from annotation.names import fold
from annotation.question_types import TYPES, parse_question
from annotation.question_types.cells import list_in
from annotation.question_types.registry import KEY, RESERVED_KEYS, key_for

Listed: TypeAlias = ListedQuestion | ListedCategory
Trait: TypeAlias = Callable[[str, str, str], Hashable]
"""From a key, a name, and the parent's name or the section: what two must share to be one, if anything."""

TRAITS: tuple[Trait, ...] = (
    lambda key, name, above: key and (key, fold(name or key)),
    lambda key, name, above: name and (name, above),
    lambda key, name, above: name and (fold(name), fold(above)),
    lambda key, name, above: fold(name),
)
"""A name counts for more than a key alone, since people number their codes anew."""


class Matcher:
    """Makes `questions` of a listing. `current` are the draft's; see `question_histories` for the others."""

    def __init__(
        self,
        listing: Listing,
        current: list[DraftQuestion],
        histories: Sequence[DraftQuestion],
        keep_others: bool,
    ) -> None:
        self.listing, self.findings = listing, listing.findings
        self.histories = {history["last"]["key"]: history for history in histories}
        self._noted: dict[str, list[str]] = defaultdict(list)
        current = [q for q in copied(current) if wording(q) or any(map(wording, q["categories"]))]
        present = {question["key"] for question in current}
        retired = read_draft_questions([h["last"] for key, h in self.histories.items() if key not in present])
        first, *others = entries = listing.questions
        if not others and not first.name and not first.key and len(current) == 1:
            matches: dict[Listed, DraftItem] = {first: current[0]}
        else:
            matches = self._match(entries, current, retired)
        made = [self._question(entry, matches.get(entry)) for entry in entries]
        self._give_handles(entries, made, matches, [*current, *retired])
        if keep_others:
            replaced = {
                id(matches[entry]): q for entry, q in zip(entries, made, strict=True) if entry in matches
            }
            kept = [replaced.get(id(question), question) for question in current]
            questions = kept + [question for question in made if not any(question is one for one in kept)]
        else:
            questions = made
        for entry, question in zip(entries, made, strict=True):
            self._check(entry, question, questions)
        self.questions = questions

    @property
    def notes(self) -> list[str]:
        return [f"{what}: {listed(names)}." for what, names in self._noted.items()]

    def _match(
        self, entries: Sequence[Listed], current: list[DraftItem], retired: list[DraftItem]
    ) -> dict[Listed, DraftItem]:
        """The item that each entry stands for, if there is one. A retired one comes back only by its name."""
        names = {handle(item): wording(item) for item in (*retired, *current)}
        matches: dict[Listed, DraftItem] = {}

        def pair(
            items: list[DraftItem], trait: Trait, own: Trait | None = None, in_order: bool = False
        ) -> None:
            taken = set(map(id, matches.values()))
            free = defaultdict(list)
            for item in items:
                above = item.get("section") or names.get(item.get("parent") or "", "")
                if id(item) not in taken:
                    free[(own or trait)(item["key"], wording(item), above)].append(item)
            wanted = {e: trait(e.key, e.name, _above(e)) for e in entries if e not in matches}
            uses = Counter(wanted.values())
            for entry, sign in wanted.items():
                if sign and free[sign] and (in_order or len(free[sign]) == uses[sign] == 1):
                    matches[entry] = free[sign].pop(0)

        for items in (current, retired):
            for trait in TRAITS:
                pair(items, trait, in_order=trait is not TRAITS[-1])
        pair(current, lambda key, name, above: fold(key or name), own=lambda key, name, above: fold(key))
        return matches

    def _give_handles(
        self,
        entries: Sequence[Listed],
        made: list[DraftItem],
        matches: dict[Listed, DraftItem],
        known: list[DraftItem],
    ) -> None:
        """A new item takes the table's key, unless that is another's, whose labels it would get."""
        keys = {key for item in known for key in (item["key"], *item.get("merges", ()))}
        folded = set(map(fold, keys))
        handles = {fold(handle(item)) for item in known} | {fold(entry.key) for entry in entries}
        for entry, item in zip(entries, made, strict=True):
            old, wanted = matches.get(entry), entry.key
            item["listed_key"] = entry.key
            if isinstance(entry, ListedQuestion) and wanted and not _is_question_key(wanted):
                wanted = key_for(wanted)
            if not item["key"] and wanted:
                is_free = fold(wanted) not in folded if "prompt" in item else wanted not in keys
                item["key"] = wanted if is_free else take_key(wanted, folded | handles | {fold(wanted)})
                keys.add(item["key"])
                folded.add(fold(item["key"]))
            if old is None and (not item["key"] or any(item["key"] == other["ref"] for other in known)):
                item["ref"] = take_key(f"row {entry.row} {entry.name}", handles)
            if entry.key and item["key"] != entry.key:
                self._noted[
                    "These have another key than in the table, so that no label changes its meaning"
                ].append(wording(item))
            if old and old["key"] and fold(wording(old)) != fold(wording(item)):
                self._noted["These have a new name, and keep their earlier labels"].append(wording(item))

    def _question(self, entry: ListedQuestion, old: DraftQuestion | None) -> DraftQuestion:
        """What the table has no column for stays as it was."""
        kind = self._type(entry, old)
        (blank,) = read_draft_questions([{"type": kind, "key": "blank"}])
        question = (
            blank | {"key": ""} | {name: old[name] for name in blank if old and name in old} | {"type": kind}
        )
        if entry.name and not (
            old and not entry.key and fold(entry.name) == fold(old["key"]) != fold(wording(old))
        ):
            question["prompt"] = (
                entry.name if not old or entry.name != old["prompt"].strip() else old["prompt"]
            )
        if "section" in self.listing.roles:
            question["section"] = entry.cells["section"]
        self._set_settings(entry, question)
        highest = SETTINGS["max"].default
        if not entry.cells.get("max") and question.get("max") == highest != (old or {}).get("max"):
            self._noted[f"These have no “max”, so they take no number above {highest}"].append(_title(entry))
        if not entry.categories and plain(entry.cells.get("type", "")) in YES_OR_NO:
            entry.categories = [ListedCategory(entry.row, name) for name in ("Yes", "No")]
        if entry.categories or not TYPES[kind].fewest_categories:
            question["categories"] = self._categories(entry, old)
        return question

    def _type(self, entry: ListedQuestion, old: DraftQuestion | None) -> str:
        if cell := entry.cells.get("type"):
            if kind := type_named(cell):
                return kind
            titles = ", ".join(kind.title.lower() for kind in TYPES.values())
            refusal = Invalid(f"The type {quote(cell)} is none of these: {titles}.", code="unknown_type")
            self.findings.refuse(entry.rows["type"], refusal)
        if old and (TYPES[old["type"]].fewest_categories or not entry.categories):
            return str(old["type"])
        kind = "single_label" if entry.categories else "numeric" if "max" in entry.cells else "text"
        self._noted[f"These have no type, and were taken as {quote(TYPES[kind].title)}"].append(_title(entry))
        return kind

    def _set_settings(self, entry: ListedQuestion, question: DraftQuestion) -> None:
        for role in self.listing.roles & {"required", *SETTINGS}:
            name, cell = "optional" if role == "required" else role, entry.cells.get(role, "")
            if name not in question or (role == "required" and not cell):
                continue
            default = SETTINGS[name].default
            try:
                question[name] = self._setting(role, cell, default) if cell else default
            except Invalid as refusal:
                self.findings.refuse(entry.rows[role], refusal)

    def _setting(self, role: str, cell: str, default: object) -> object:
        if isinstance(default, tuple):
            return list_in(cell) if cell.startswith("[") else cell.split(",")
        is_flag = isinstance(default, bool)
        if is_flag and (flag := _flag(cell, negated=role == "required")) is not None:
            return flag
        if not is_flag and self.listing.numbers.readings(cell):
            return self.listing.numbers.parse(cell)
        wanted = "“yes” or “no”" if is_flag else "a number"
        raise Invalid(f"Under {quote(role)} there must be {wanted}, not {quote(cell)}.")

    def _categories(self, entry: ListedQuestion, old: DraftQuestion | None) -> list[DraftItem]:
        current = old["categories"] if old else []
        present = {category["key"] for category in current}
        earlier = self.histories.get(old["key"], {}).get("categories", []) if old else []
        retired = [
            asdict(EditedCategory()) | category for category in earlier if category["key"] not in present
        ]
        matches = self._match(entry.categories, current, retired)
        made = {one: self._category(one, matches.get(one)) for one in entry.categories}
        categories = list(made.values())
        self._give_handles(entry.categories, categories, matches, [*current, *retired])
        handles = set(map(handle, categories))
        for one, category in made.items():
            if "parent" in self.listing.roles or category["parent"] not in handles:
                category["parent"] = handle(made[one.parent]) if one.parent in made else None
            if category["key"] and one in matches and matches[one]["parent"] != category["parent"]:
                self._noted["These have another parent, and keep their earlier labels"].append(one.name)
        drop_conflicting_merges(categories)
        return categories

    def _category(self, entry: ListedCategory, old: DraftItem | None) -> DraftItem:
        category = (
            asdict(EditedCategory()) | {"examples": [], "merges": []} | (old or {}) | {"name": entry.name}
        )
        if entry.implied:
            return category
        if self.listing.roles & {"definition", *CRITERIA}:
            same = category["definition"].replace("\r\n", "\n").strip() == entry.definition
            category["definition"] = category["definition"] if same else entry.definition
        if "examples" in self.listing.roles:
            documents = {example["text"]: example.get("document") for example in category["examples"]}
            category["examples"] = [
                {"text": text, "document": documents.get(text)} for text in entry.examples
            ]
        return category

    def _check(self, entry: ListedQuestion, question: DraftQuestion, questions: list[DraftQuestion]) -> None:
        """Sets the question's condition, and reports all that would keep it from being published."""
        if "ask if" in self.listing.roles:
            try:
                question["ask_if"] = read_condition(entry.cells.get("ask if", ""), question, questions)
            except Invalid as refusal:
                self.findings.refuse(entry.rows["ask if"], refusal)
        try:
            if "over" in question:
                question["over"] = read_over(entry.cells.get("over", ""), question, questions)
            history = self.histories.get(question["key"])
            (keyed,) = with_keys(
                read_draft_questions([question | {"ask_if": None}]), [history] if history else []
            )
            check_successor(parse_question(keyed), parse_question(history["last"]) if history else None)
        except Refusal as refusal:
            self.findings.refuse(entry.row, refusal, f"{quote(_title(entry))}: ")


def _title(entry: ListedQuestion) -> str:
    return entry.name or entry.key or "The question"


def _above(entry: Listed) -> str:
    if isinstance(entry, ListedQuestion):
        return entry.cells["section"]
    return entry.parent.name if entry.parent else ""


def _is_question_key(text: str) -> bool:
    return bool(KEY.fullmatch(text)) and fold(text) not in RESERVED_KEYS


def _flag(cell: str, *, negated: bool) -> bool | None:
    if fold(cell) in ("optional", "required"):
        return fold(cell) == "optional"
    return (fold(cell) in YES) != negated if fold(cell) in YES | NO else None
