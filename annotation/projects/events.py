"""The kinds of event in a project's activity log, and their wording."""

from collections.abc import Callable
from enum import Enum, unique
from string import Formatter
from typing import Any

from annotation.errors import quote
from annotation.web.components import counted


@unique
class Event(Enum):
    """A kind of event. Its value is the sentence that follows the member's name.

    The log stores the name and the fields, so only the wording can change without a migration.
    """

    PROJECT_CREATED = "created the project"
    PROJECT_CHANGED = "changed the project's settings"
    PROJECT_ARCHIVED = "archived the project"
    PROJECT_RESTORED = "brought the project back"
    PROJECT_EXPORTED = "packed the whole project into a file, with any sealed labels"
    PROJECT_IMPORTED = "brought the project in from the file {file:quoted}. Earlier entries come from it"

    MEMBER_ADDED = "added {name} as {role}"
    MEMBER_LINKED = "added {name} as {role}, with the labels of {imported_name}"
    MEMBER_INVITED = "invited {name:or_someone} as {role}"
    INVITATION_REVOKED = "revoked the invitation of {name:or_someone}"
    MEMBER_JOINED = "joined as {role}"
    INVITEE_JOINED = "joined as {role}, by the invitation for {note}"
    ROLE_CHANGED = "made {name} {role}"
    MEMBER_REMOVED = "removed {name}"
    MEMBER_ERASED = "erased a person, who is now {name}, {labels:erased_labels}"
    ACCOUNT_ERASED = "was erased by the operator, {labels:erased_labels}"
    LEAD_APPOINTED = "was made lead by the operator, who erased the only one"

    DOCUMENTS_IMPORTED = "imported {count:documents}"
    METADATA_IMPORTED = "imported metadata for {count:documents}"
    IMPORT_DELETED = "deleted an import of {count:documents}"
    DOCUMENT_WITHDRAWN = "withdrew document {key:quoted}"
    DOCUMENT_RESTORED = "brought back document {key:quoted}"
    DOCUMENTS_ERASED = "erased {count:documents}"
    PASSAGES_CHANGED = "changed how the documents make up longer texts"
    CONTEXT_CHANGED = "made the context {names:quoted_list}"

    REVISION_PUBLISHED = "published revision {revision}"
    DRAFT_DISCARDED = "discarded the draft of the guideline"
    EXAMPLE_ADDED = "made document {key:quoted} an example of {category:quoted}"

    ROUND_OPENED = "opened round {round}"
    ROUND_IMPORTED = "imported round {round}"
    ROUND_EXTENDED = "imported further labels into round {round}"
    ROUND_CLOSED = "closed round {round}"
    ROUND_REOPENED = "reopened round {round}"
    ROUND_CHANGED = "changed the name or cap of round {round}"
    ROUND_DELETED = "deleted round {round}"
    PARTICIPANT_ADDED = "added {name} to round {round}"
    PARTICIPANT_REMOVED = "took {name} out of round {round}"
    LABELS_VOIDED = "voided {count:labels} of {name} in round {round}"
    VOIDING_UNDONE = "let the void labels of {name} in round {round} count again"
    LABEL_SENT_BACK = "sent the label of {name} on the document {key:quoted} back"
    GOLD_SHARED = "let the annotators of round {round} compare their labels with gold"
    GOLD_NO_LONGER_SHARED = "stopped showing gold to the annotators of round {round}"

    CROWD_LINK_MADE = "made a link for a crowd to round {round}"
    CROWD_LINK_CHANGED = "changed the crowd's link to round {round}"
    CROWD_LINK_CLOSED = "closed the crowd's link to round {round}"
    CROWD_LINK_REOPENED = "reopened the crowd's link to round {round}"
    CROWD_RETURN_LINK_MADE = "made a link that lets {name} back in"

    CLARIFICATION_POSTED = "posted a clarification to round {round}"
    CLARIFICATION_EDITED = "edited a clarification, which said: {text}"
    CLARIFICATION_WITHDRAWN = "withdrew a clarification, which said: {text}"
    THREAD_RESOLVED = "resolved a question from {name}"
    THREAD_RESOLVED_BY_REVISION = "resolved a question from {name} by revision {revision}"
    THREAD_REOPENED = "reopened a question from {name}"

    HEADLINE_CHOSEN = "made {figure} the headline figure of {question:quoted}"
    CAUSE_TAGGED = "tagged {key:quoted} in round {round}"
    CAUSE_UNTAGGED = "untagged {key:quoted} in round {round}"
    DECISION_UNDONE = "undid the decision of {name} on the document {key:quoted}"
    DOCUMENT_REFERRED = "sent the document {key:quoted} to adjudication"
    REFERRAL_CANCELLED = "cancelled the request to adjudicate the document {key:quoted}"

    GOLD_BUILT = "built gold version {gold}"
    ALL_GOLD_BUILT = "built gold versions {first} to {last}"
    GOLD_IMPORTED = "imported gold version {gold}"
    GOLD_HANDED_OUT = "handed gold version {gold} out to modellers"
    SPLIT_DRAWN = "drew split {split}"
    SEALED_SPLIT_DRAWN = "drew and sealed split {split}"
    SPLIT_UNSEALED = "unsealed split {split}"
    RELEASE_MADE = "made release {release} of gold version {gold}"
    CODEBOOK_RELEASED = "made release {release} of {questions} questions"
    SEALED_CODEBOOK_RELEASED = "made release {release} of {questions} questions, with their sealed labels"
    SEALED_RELEASE_MADE = "made release {release} of gold version {gold}, with its sealed labels"
    RELEASE_DELETED = "deleted release {release}"

    RUN_UPLOADED = "uploaded run {run} of {model:quoted}"
    RUN_MADE = "made run {run} of {model:quoted}"
    TEXTS_SENT = "asked {model:quoted} on the server {server:quoted} about {count:documents}"
    RUN_SCORED = "scored run {run} of {model:quoted} on gold version {gold}"
    RUN_WITHDRAWN = "withdrew run {run} of {model:quoted}"
    RUN_RESTORED = "brought back run {run} of {model:quoted}"

    UNPARSED = "{text}"
    """A sentence stored by release 0.1.0 that matched no other kind."""

    def sentence(self, fields: dict[str, Any]) -> str:
        """The event in words.

        >>> Event.RUN_UPLOADED.sentence({"run": 3, "model": "bert"})
        'uploaded run 3 of “bert”'
        """
        return _FieldFormatter().format(self.value, **fields)


FORMATS: dict[str, Callable[[Any], str]] = {
    "": str,
    "quoted": quote,
    "quoted_list": lambda names: ", ".join(map(quote, names)) or "empty",
    "or_someone": lambda name: name or "someone",
    "erased_labels": lambda kept: "leaving their labels" if kept else "with their labels",
    "labels": lambda count: counted(count, "label"),
    "documents": lambda count: counted(count, "document"),
}


class _FieldFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return FORMATS[format_spec](value)
