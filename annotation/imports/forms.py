"""The import page's form, which is built from a preview and gives the choices for the next one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django import forms

from annotation.errors import picked
from annotation.files.limits import MAX_NAME
from annotation.files.options import ENCODINGS, Options
from annotation.files.survey import Design, Seen
from annotation.files.writers import as_text
from annotation.imports import column_roles
from annotation.imports.previews import Decision, ImportKind, ImportSettings, Preview, QuestionValues
from annotation.question_types import TYPES, Question, parse_question
from annotation.question_types.categorical import spelling

MISSING, UNDECIDED = "missing", ""
CATEGORY = "is:"
HEADER_ROWS = [
    ("", "Found automatically"),
    ("0", "There is none"),
    *((str(n), f"Row {n}") for n in range(1, 31)),
]
PASSAGES = [
    ("", "Each file"),
    ("chapters", "Each chapter"),
    ("pages", "About a page, in whole paragraphs"),
    ("paragraphs", "Each paragraph"),
    ("lines", "Each line"),
]
PAIRS = [("", "All"), *((str(n), str(n)) for n in (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100))]
READING = {"encoding", "sheet", "header_row", "passages", "tags"}
TAG_NAME = re.compile(r"""[^\s,;"'\[\]]+""")
LAYOUTS = [("long", "A row per label"), ("wide", "A column per annotator"), ("rows", "A row per annotator")]
SHOWN_IN_FIELDS = {"header_row", "id", "text", "answers", "annotators", "annotator_rows"}
"""The options that the form has fields for, so that a decision on one needs no line of its own."""


@dataclass(frozen=True)
class ColumnRow:
    name: str
    examples: str
    role: forms.BoundField
    annotator: forms.BoundField | None


@dataclass(frozen=True)
class ValueRow:
    seen: Seen
    meaning: forms.BoundField
    place: forms.BoundField | None


@dataclass(frozen=True)
class QuestionCard:
    question: Question
    settings: list[forms.BoundField]
    rows: list[ValueRow]
    unlisted: int


class PreviewForm(forms.Form):
    def __init__(
        self, preview: Preview, kind: ImportKind, questions: Sequence[Question], **bound: Any
    ) -> None:
        super().__init__(**bound, use_required_attribute=False)
        self.before, self.top, self.open_choices = preview.choices, preview.top, preview.open_choices
        self.kind, self.questions, self.designing = kind, questions, kind is ImportKind.PROJECT
        self.reading = list(self._reading_fields())
        self.columns = [] if self.before.propose else list(self._column_rows())
        self.cards = [self._card(number, values) for number, values in enumerate(preview.values)]
        self.makes_project = self.designing or (kind is ImportKind.REPLIES and not questions)
        if kind.has_annotators or self.makes_project:
            label = "Name of the project" if self.makes_project else "Name of the round, if you like"
            self._add("name", forms.CharField(label=label, max_length=200, required=False), self.before.name)
        if kind.has_annotators and self.columns:
            layout = forms.ChoiceField(label="The file has", choices=LAYOUTS, widget=forms.RadioSelect)
            self._add(
                "layout",
                layout,
                "rows" if self.before.options.annotator_rows else "wide" if self.before.wide else "long",
            )
        if kind is ImportKind.REPLIES:
            self._select(
                "pairs", "Pairs for each prompt", PAIRS, as_text(self.before.options.pairs_per_prompt)
            )

    def _add(
        self, name: str, field: forms.Field, initial: object, *, unlabelled: bool = False
    ) -> forms.BoundField:
        field.initial, self.fields[name] = initial, field
        if unlabelled:
            field.widget.attrs["aria-label"] = field.label
        return self[name]

    def _select(self, name: str, label: str, choices: Any, initial: object, **more: bool) -> forms.BoundField:
        return self._add(
            name, forms.ChoiceField(label=label, choices=choices, required=False), initial, **more
        )

    def _reading_fields(self) -> Iterator[forms.BoundField]:
        top, options = self.top, self.before.options
        if len(top.sheets) > 1:
            yield self._select("sheet", "Sheet", [(name, name) for name in top.sheets], top.sheet)
        if top.has_header or options.header_row is not None:
            rows = dict(HEADER_ROWS)
            rows.setdefault(as_text(options.header_row), f"Row {options.header_row}")
            yield self._select("header_row", "Header", rows, as_text(options.header_row))
        if not top.sheets and top.format != "Parquet":
            yield self._select("encoding", "Encoding", ENCODINGS, options.encoding)
        if top.divisible:
            yield self._select("passages", "A document is", PASSAGES, options.passages or "")
        if top.numbered_tags:
            field = forms.CharField(
                label="Names of the tags", help_text="From 0 up, as in: O, B-PER, I-PER", required=False
            )
            yield self._add("tags", field, ", ".join(options.tags))

    def _column_rows(self) -> Iterator[ColumnRow]:
        held = column_roles.roles_in(self.before, self.top.columns, self.kind)
        for place, column in enumerate(self.top.columns):
            examples = dict.fromkeys(cells[place] for _, cells in self.top.rows if cells[place].strip())
            role, name = held.get(column, (column_roles.METADATA, ""))
            if role == column_roles.OWN or (not examples and column.startswith("Column ") and not role):
                continue
            offered = column_roles.offered(column, self.before, self.kind, self.questions)
            select = self._select(f"role-{place}", f"What {column} holds", offered, role, unlabelled=True)
            annotator = None
            if name:
                field = forms.CharField(
                    label=f"Whose answers {column} holds", max_length=MAX_NAME, required=False
                )
                annotator = self._add(f"annotator-{place}", field, name, unlabelled=True)
            yield ColumnRow(column, " · ".join(examples), select, annotator)

    def _card(self, number: int, values: QuestionValues) -> QuestionCard:
        question, settings, rows = parse_question(values.question), [], []
        if self.designing:
            prompt = forms.CharField(label="What was asked", max_length=500, required=False)
            prompt.widget.attrs["placeholder"] = question.key
            types = [(name, kind.title) for name, kind in TYPES.items()]
            settings.append(self._add(f"prompt-{number}", prompt, question.prompt))
            settings.append(self._select(f"type-{number}", "Kind of answer", types, question.type))
        names = {category.key: category.name for category in question.categories}
        for index, seen in enumerate(values.seen):
            own = {seen.value: seen.value} if self.designing and names else {}
            meanings = [(CATEGORY + key, name) for key, name in (names | own).items()]
            meanings.append((MISSING, "No answer"))
            initial = MISSING if seen.missing else CATEGORY + seen.category if seen.category else UNDECIDED
            meanings = meanings if initial else [(UNDECIDED, "Choose…"), *meanings]
            meaning = self._select(
                f"value-{number}-{index}", f"What {seen.value} means", meanings, initial, unlabelled=True
            )
            place = None
            if self.designing and question.ordered and seen.value in names:
                field = forms.FloatField(label=f"Place of {seen.value} on the scale", required=False)
                place = self._add(
                    f"place-{number}-{index}", field, list(names).index(seen.value) + 1, unlabelled=True
                )
            rows.append(ValueRow(seen, meaning, place))
        return QuestionCard(question, settings, rows, values.unlisted)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.makes_project and not name and "confirm" in self.data:
            raise forms.ValidationError("Give the project a name.")
        return name

    def choices(self) -> ImportSettings:
        """What the form says, with the decision that the pressed button makes or takes back."""
        choices = self._choices_in_fields()
        if pick := picked(self.open_choices, self.data.get("decide")):
            choice, reading = pick
            return _decided(choices, choice.option, Decision(choice.question, reading))
        if (option := self.data.get("undecide", "")) in choices.decisions:
            decisions = {name: decision for name, decision in choices.decisions.items() if name != option}
            options = replace(choices.options, **{option: getattr(Options(), option)})
            return replace(choices, options=options, decisions=decisions)
        return choices

    def _choices_in_fields(self) -> ImportSettings:
        """Reading the file in another way, or in another layout, makes the columns a fresh guess."""
        given, old, decisions = self.cleaned_data, self.before.options, self.before.decisions
        reading = Options(
            encoding=given.get("encoding") or old.encoding,
            sheet=given.get("sheet") or old.sheet,
            header_row=int(given["header_row"]) if given.get("header_row") else None,
            passages=given.get("passages", old.passages) or None,
            tags=TAG_NAME.findall(given["tags"]) if "tags" in given else old.tags,
            pairs_per_prompt=int(given["pairs"]) if given.get("pairs") else None,
        )
        name, wide = given.get("name", ""), given.get("layout") == "wide"
        if READING.intersection(self.changed_data):
            return ImportSettings(reading, name=name)
        if not self.columns:
            return replace(self.before, name=name, whole=False)
        decided = {option: decision.reading.value for option, decision in decisions.items()}
        reading = replace(reading, annotator_rows=given.get("layout") == "rows", **decided)
        if "layout" in self.changed_data:
            if not (reading.annotator_rows or old.annotator_rows):
                reading = replace(reading, id=old.id, text=old.text)
            return ImportSettings(reading, wide=wide, name=name, decisions=decisions)
        # Where two columns claim one role, the later wins: the one that was just given it.
        rows = sorted(self.columns, key=lambda row: row.role.name in self.changed_data)
        held = [(row.name, given[row.role.name], row.annotator and given[row.annotator.name]) for row in rows]
        options = column_roles.with_roles(reading, held, [q.key for q in self.questions], wide=wide)
        options = replace(
            options, categories={card.question.key: self._meanings(card) for card in self.cards}
        )
        designs = {card.question.key: self._design(card) for card in self.cards if self.designing}
        return ImportSettings(
            options, propose=False, wide=wide, designs=designs, name=name, decisions=decisions
        )

    def _meanings(self, card: QuestionCard) -> dict[str, str | None]:
        meanings = dict(self.before.options.categories.get(card.question.key, {}))
        for row in card.rows:
            if row.meaning.name in self.changed_data and (meaning := self.cleaned_data[row.meaning.name]):
                meanings = {
                    value: key
                    for value, key in meanings.items()
                    if spelling(value) != spelling(row.seen.value)
                }
                meanings[row.seen.value] = None if meaning == MISSING else meaning.removeprefix(CATEGORY)
        return meanings

    def _design(self, card: QuestionCard) -> Design:
        given = self.cleaned_data
        prompt, kind = (given[field.name] for field in card.settings)
        return Design(kind or None, prompt, self._order(card))

    def _order(self, card: QuestionCard) -> list[str]:
        if not card.question.ordered:
            return []
        places = {category.key: float(place) for place, category in enumerate(card.question.categories, 1)}
        for row in card.rows:
            if row.place and (place := self.cleaned_data[row.place.name]) is not None:
                # Sent to a place that is taken, a point passes the one that is there.
                places[row.seen.value] = place + (place - places[row.seen.value]) / 1e6
        return sorted(places, key=places.__getitem__)


def _decided(choices: ImportSettings, option: str, decision: Decision) -> ImportSettings:
    options = replace(choices.options, **{option: decision.reading.value})
    if option == "header_row":
        return ImportSettings(options, name=choices.name, decisions=choices.decisions)
    recorded = {} if option in SHOWN_IN_FIELDS else {option: decision}
    return replace(choices, options=options, decisions=choices.decisions | recorded)
