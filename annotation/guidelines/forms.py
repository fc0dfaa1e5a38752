from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import msgspec
from django import forms

from annotation.errors import Invalid, Refusal
from annotation.guidelines.content import (
    LONGEST_GUIDELINE,
    LONGEST_SUMMARY,
    DraftContent,
    DraftQuestion,
    EditedCategory,
    fixed_categories,
    read_draft_questions,
)
from annotation.guidelines.references import DraftItem
from annotation.question_types import TYPES
from annotation.question_types.trees import MAX_DEPTH

PLACEHOLDER = """# Purpose

What the labels are for, in a sentence or two.

# Hard cases

- What to do when…"""


class GuidelineField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = options.pop("widget", forms.Textarea({"rows": 12, "placeholder": PLACEHOLDER}))
        super().__init__(required=False, strip=False, max_length=LONGEST_GUIDELINE, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class QuestionsInput(forms.Widget):
    """The question editor, which keeps its state as JSON in a hidden input."""

    template_name = "guidelines/question_editor.html"
    published: Sequence[DraftQuestion] = ()

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        # A template would call the classes themselves.
        types = [
            (t.type, t.title, t.description, t.fewest_categories, t.ordered, t.over_type, t.settings())
            for t in TYPES.values()
        ]
        blanks = {kind: read_draft_questions([{"type": kind}])[0] for kind in TYPES}
        setup = {
            "published": self.published,
            "deepest": MAX_DEPTH,
            "blankQuestions": blanks,
            "fixedCategories": {name: fixed_categories(kind) for name, kind in TYPES.items()},
            "blankCategory": asdict(EditedCategory()),
        }
        return super().get_context(name, value, attrs) | {"types": types, "setup": setup}


class QuestionEditorField(forms.Field):
    widget = QuestionsInput

    def prepare_value(self, value: object) -> object:
        return msgspec.json.encode(value).decode() if isinstance(value, list) else value

    def clean(self, value: Any) -> list[DraftQuestion]:
        try:
            return read_draft_questions(msgspec.json.decode(value or ""))
        except (msgspec.DecodeError, RecursionError):
            raise forms.ValidationError("The questions didn't arrive whole. Try again.") from None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class DraftForm(forms.Form):
    """The editor. The `base_` fields hold what it was opened on, for combining with others' changes.

    A page holds each category once, since there may be thousands. Its scripts make the other copies.
    """

    guideline = GuidelineField()
    questions = QuestionEditorField()
    base_guideline = GuidelineField(widget=forms.HiddenInput)
    base_questions = QuestionEditorField(widget=forms.HiddenInput)
    version = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, content: DraftContent, published: Sequence[DraftQuestion], **options: Any) -> None:
        shown = {"guideline": content.guideline, "questions": content.questions}
        base = {"base_guideline": content.guideline, "version": content.version}
        super().__init__(initial=shown | base, **options)
        if not self.is_bound:
            published = [_by_position(history, content.questions) for history in published]
        elif self.data.get("base_questions") == "":  # No script has run, so the questions weren't edited.
            self.data = {**dict(self.data.items()), "base_questions": self.data.get("questions")}
        self.fields["questions"].widget.published = published

    def content(self, prefix: str = "") -> DraftContent:
        return DraftContent(self.cleaned_data[f"{prefix}guideline"], self.cleaned_data[f"{prefix}questions"])


def _by_position(history: DraftQuestion, questions: list[DraftQuestion]) -> DraftQuestion:
    """A question's history, with a position in place of each category that is the same in the draft."""
    last = history["last"]
    drafted: list[DraftItem] = next(
        (question["categories"] for question in questions if question["key"] == last["key"]), []
    )
    positions = {category["key"]: position for position, category in enumerate(drafted)}

    def shortened(category: DraftItem) -> DraftItem | int:
        position = positions.get(category["key"])
        return position if position is not None and drafted[position] == category | {"ref": ""} else category

    return {
        "last": last | {"categories": list(map(shortened, last["categories"]))},
        "categories": list(map(shortened, history["categories"])),
    }


class EditorStateForm(forms.Form):
    """What the editor holds, saved or not."""

    guideline = GuidelineField()
    questions = QuestionEditorField()

    def content(self) -> DraftContent:
        if not self.is_valid():
            raise Invalid(" ".join(str(error) for errors in self.errors.values() for error in errors))
        return DraftContent(**self.cleaned_data)


class MarkdownPreviewForm(forms.Form):
    guideline = GuidelineField()


class PublishForm(forms.Form):
    summary = forms.CharField(
        label="What changed, and why?",
        max_length=LONGEST_SUMMARY,
        help_text="Annotators read this when they first work under the new revision.",
        widget=forms.Textarea({"rows": 3}),
    )
    builds_on = forms.IntegerField(required=False, widget=forms.HiddenInput)
    version = forms.CharField(widget=forms.HiddenInput)


class ComparisonForm(forms.Form):
    old = forms.TypedChoiceField(label="From", coerce=int)
    new = forms.TypedChoiceField(label="To", coerce=int)

    def __init__(self, newest: int, **options: Any) -> None:
        super().__init__(**options)
        for field in self.fields.values():
            assert isinstance(field, forms.ChoiceField)
            field.choices = [(number, f"Revision {number}") for number in range(newest, 0, -1)]


class ExampleForm(forms.Form):
    category = forms.ChoiceField(label="It is an example of")
    text = forms.CharField(
        label="The example",
        help_text="Cut it down to what makes the point.",
        widget=forms.Textarea({"rows": 6}),
    )

    def __init__(self, questions: list[DraftQuestion], **options: Any) -> None:
        """A choice is `QUESTION:CATEGORY`, by their keys. A question's key holds no colon."""
        super().__init__(**options)
        groups = []
        for question in questions:
            choices = [
                (f"{question['key']}:{category['key']}", category["name"] or category["key"])
                for category in question["categories"]
                if category["key"]
            ]
            if choices and TYPES[question["type"]].fewest_categories:
                groups.append((question["prompt"] or question["key"], choices))
        self.has_choices = bool(groups)
        field = self.fields["category"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", "Choose a category"), *(groups[0][1] if len(groups) == 1 else groups)]
