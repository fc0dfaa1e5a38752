"""The tags that pages are made of. Their markup is in `templates/components/`."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django import template
from django.core.paginator import Page
from django.shortcuts import resolve_url
from django.template import Context, RequestContext
from django.template.defaultfilters import truncatechars
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotation.files.writers import FORMATS
from annotation.question_types import Part, Question, Value
from annotation.question_types.follow_ups import is_asked
from annotation.web.forms import KEY_FIELD
from annotation.web.highlights import excerpt_segments, segments
from annotation.web.markdown import render_markdown
from annotation.web.parameters import file_url
from annotation.web.texts import render_text

register = template.Library()

COLOURS = 8
MOST_PARTS = 12


@register.filter
def markdown(text: str, top_level: int = 2) -> SafeString:
    return render_markdown(text, top_level=top_level)


@register.filter
def shown_in(document: Any, project: Any) -> str:
    """A whole document, for a container of the class `reading`."""
    shown: str = document.html(project) or document.text
    return shown


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    """A share as a percentage. Only exactly 0 and 1 show as 0% and 100%.

    >>> percent(0.254), percent(0.999), percent(0.001), percent(None)
    ('25%', '>99%', '<1%', '–')
    """
    if not isinstance(share, int | float):
        return "–"
    step = 10.0 ** -(digits + 2)
    if 0 < share < step / 2:
        return f"<{step:.{digits}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{digits}%}"
    return f"{share:.{digits}%}"


@register.filter
def counted(number: int, noun: str) -> str:
    """A number with its noun. An irregular plural follows the singular, after a comma.

    >>> counted(1, "label"), counted(1200, "label"), counted(2, "category,categories")
    ('1 label', '1,200 labels', '2 categories')
    """
    one, _, many = noun.partition(",")
    plural = many or f"{one}s"
    return f"{number:,} {one if number == 1 else plural}"


@register.filter
def in_words(key: str) -> str:
    """A key as a heading.

    >>> in_words("fold-1")
    'Fold 1'
    """
    return key.replace("-", " ").capitalize()


@register.filter
def colour(position: int | None) -> str:
    """The class that gives a category its colour."""
    return f"colour-{position % COLOURS}" if isinstance(position, int) else ""


@register.simple_tag(takes_context=True)
def csrf_token(context: Context) -> SafeString:
    """Replaces Django's tag, and adds a fresh idempotency key, so that every posted form acts once."""
    account = context.request.user.pk if isinstance(context, RequestContext) else None
    key = f"{secrets.token_hex(20)}.{account or ''}"
    fields = [("csrfmiddlewaretoken", context.get("csrf_token", "")), (KEY_FIELD, key)]
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', fields)


@register.simple_block_tag
def blank(content: SafeString, title: str) -> SafeString:
    """The empty state of a page. `content` says what to do next, and has the button for it."""
    return render_to_string("components/blank.html", {"title": title, "content": content})


@register.simple_block_tag
def explain(content: SafeString, title: str = "What is this?") -> SafeString:
    """An explanation that is folded away until it is asked for."""
    return render_to_string("components/explain.html", {"title": title, "content": content})


@register.simple_block_tag
def table(content: SafeString, label: str, kind: str = "") -> SafeString:
    """A table that scrolls sideways where it doesn't fit, by keyboard too."""
    return render_to_string("components/table.html", {"label": label, "content": content, "kind": kind})


@register.simple_block_tag
def menu(content: SafeString, label: str, *, kind: str = "", about: str = "") -> SafeString:
    """A button that opens a list of links and buttons. `about` tells a page's menus apart when read aloud."""
    context = {"label": label, "content": content, "kind": kind, "about": about}
    return render_to_string("components/menu.html", context)


@register.inclusion_tag("components/meter.html")
def meter(share: float | None) -> dict[str, Any]:
    return {"share": share}


@register.inclusion_tag("components/facts.html")
def facts(values: Mapping[str, str]) -> dict[str, Any]:
    """A list of names and values, such as a document's context."""
    return {"pairs": values.items()}


@register.inclusion_tag("components/replies.html", takes_context=True)
def replies(context: Context, document: Any, *, most: int = 0, swapped: bool | None = None) -> dict[str, Any]:
    """A document's replies as A and B or, if `swapped` is known, as an annotator saw them: as 1 and 2.

    A list gives the `most` characters of each that it has room for.
    """
    project, pairs = context["project"], []
    for fields in project.reply_fields:
        texts = [document.metadata.get(name, "") for name in fields][:: -1 if swapped else 1]
        shown = [
            render_text(truncatechars(text, most) if most else text, markdown=project.markdown and not most)
            for text in texts
        ]
        if any(texts) or (len(project.reply_fields) == 1 and not most):
            names = "AB" if swapped is None else "12"
            pairs.append((", ".join(fields), list(zip(names, shown, strict=True))))
    return {"pairs": pairs, "most": most}


@register.inclusion_tag("components/action.html")
def action(
    label: str, to: str, *args: object, kind: str = "", confirm: str = "", **fields: object
) -> dict[str, Any]:
    """A button that posts `fields` to a path, or to a route with its arguments."""
    return {"url": resolve_url(to, *args), "label": label, "kind": kind, "confirm": confirm, "fields": fields}


@register.inclusion_tag("components/copyable.html")
def copyable(text: str, label: str) -> dict[str, Any]:
    return {"text": text, "label": label}


@register.inclusion_tag("components/pager.html", takes_context=True)
def pager(
    context: Context, page: "Page[Any]", parameter: str = "page", label: str = "Pages"
) -> dict[str, Any]:
    """Links to the neighbouring pages. A page's second list needs a `parameter` and a `label` of its own."""

    def link(number: int) -> str:
        query = context["request"].GET.copy()
        query[parameter] = number
        return f"?{query.urlencode()}"

    return {"page": page, "label": label, "previous": link(page.number - 1), "next": link(page.number + 1)}


@register.inclusion_tag("components/downloads.html")
def downloads(route: str, *args: object, query: str = "", label: str = "Download") -> dict[str, Any]:
    """A menu of the formats of a route whose last argument is a `table` suffix."""
    links = [
        (format.title, file_url(route, *args, suffix, query=query)) for suffix, format in FORMATS.items()
    ]
    return {"links": links, "label": label}


@register.inclusion_tag("components/question_tabs.html", takes_context=True)
def question_tabs(context: Context, questions: Iterable[Question], current: Question) -> dict[str, Any]:
    """Tabs that set `?question=`. There are none if the project has only one question."""
    return {"questions": list(questions), "current": current, "request": context["request"]}


@register.filter
def has_spans(question: Question, value: Value | None) -> bool:
    """Whether the answer marks anything in the text."""
    return value is not None and any(part.marks for part in question.parts(value))


@register.inclusion_tag("components/answer.html")
def answer(
    question: Question, value: Value | None, text: str = "", *, in_full: bool = False
) -> dict[str, Any]:
    """A value of any type as chips, or a free text as prose. Spans need the document's `text`.

    `in_full` names the categories that each lies under.
    """
    if isinstance(value, str) and not question.categories:
        return {"prose": value}

    def named(part: Part) -> Part:
        if not in_full or part.position is None:
            return part
        path = question.paths[question.categories[part.position].key]
        return replace(part, name=" › ".join(category.name for category in path))

    parts = [] if value is None else question.parts(value)
    shown = [(named(part), part.quoted(text)) for part in parts[:MOST_PARTS]]
    return {"missing": value is None, "parts": shown, "more": len(parts) - len(shown)}


@register.inclusion_tag("components/answers.html")
def answers(questions: Iterable[Question], values: Mapping[str, Value], text: str = "") -> dict[str, Any]:
    """A whole label, with the follow-ups that weren't asked folded away. A lone question isn't named."""
    by_key = {question.key: question for question in questions}
    asked = {key: values.get(key) for key, each in by_key.items() if is_asked(each, by_key, values)}
    return {
        "answers": [(by_key[key], value) for key, value in asked.items()],
        "not_asked": [question for key, question in by_key.items() if key not in asked],
        "text": text,
    }


@register.simple_tag
def marked(text: str, question: Question, value: Value | None) -> SafeString:
    """The text, with the spans that the value marks highlighted, if it marks any."""
    return _highlighted(segments(text, [] if value is None else question.parts(value)))


@register.simple_tag
def excerpt(text: str, parts: Sequence[Part], most: int) -> SafeString:
    """As much of a text as a list has room for, with the spans of these parts highlighted."""
    return _highlighted(excerpt_segments(text, parts, most))


def _highlighted(cut: Iterable[tuple[str, list[Part]]]) -> SafeString:
    pieces = []
    for piece, covering in cut:
        if covering:
            overlap = " overlap" if len(covering) > 1 else ""
            names = ", ".join(part.name for part in covering)
            classes = colour(covering[-1].position) + overlap
            piece = format_html('<mark class="{}" title="{}">{}</mark>', classes, names, piece)
        pieces.append([piece])
    return format_html_join("", "{}", pieces)
