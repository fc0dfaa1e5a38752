from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from annotation.documents.models import Document
from annotation.documents.queries import check_field, never_context
from annotation.errors import Conflict, Invalid, quote
from annotation.projects.events import Event
from annotation.projects.models import Member


@transaction.atomic
def set_withdrawn(lead: Member, document: Document, withdrawn: bool) -> None:
    """Withdraws a document or brings it back. The rounds and gold versions that have it keep it."""
    if document.erased and not withdrawn:
        raise Conflict("This document is erased, and can't be brought back.", code="erased")
    if withdrawn != document.withdrawn:
        document.withdrawn_at = timezone.now() if withdrawn else None
        document.save(update_fields=["withdrawn_at"])
        event = Event.DOCUMENT_WITHDRAWN if withdrawn else Event.DOCUMENT_RESTORED
        lead.record(event, document=document.pk, key=document.key)


@transaction.atomic
def choose_context(lead: Member, names: Collection[str]) -> None:
    """Shows annotators these metadata fields, and no others."""
    for name in names:
        check_field(lead.project, name, field="fields")
        if name in never_context(lead.project):
            message = f"{quote(name)} holds a reply, or says who wrote one, so it can't be context."
            raise Invalid(message, field="fields", code="not_context")
    fields = lead.project.metadata_fields
    fields.exclude(name__in=names).update(is_context=False)
    fields.filter(name__in=names).update(is_context=True)
    lead.record(Event.CONTEXT_CHANGED, names=list(names))
