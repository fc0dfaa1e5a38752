import json
from collections.abc import Iterator, Sequence

import msgspec
from django.db.models import Q, QuerySet
from django.http import Http404

from annotation.documents.models import Document
from annotation.errors import Conflict, Invalid, quote
from annotation.projects.models import Project
from evaluation.language_models.answers import read_answers
from evaluation.language_models.models import Completion, ModelServer, Reason
from evaluation.language_models.prompts import PromptBuilder
from evaluation.language_models.recipes import Recipe
from evaluation.language_models.results import ModelReply, RunPrompt, ServerDetails, ServerSummary
from evaluation.runs.models import Run, RunSource
from evaluation.runs.stored_predictions import Documents

DOCUMENTS_AT_ONCE = 100


def all_servers() -> QuerySet[ModelServer]:
    return ModelServer.objects.select_related("key")


def servers_for(project: Project) -> QuerySet[ModelServer]:
    return all_servers().filter(Q(for_all=True) | Q(pk__in=ModelServer.objects.filter(projects=project)))


def usable_server(project: Project, name: str, url: str | None = None) -> ModelServer:
    """The server that a project may send texts to. A job gives the `url` that its lead agreed to."""
    server = servers_for(project).filter(name=name).first()
    if server is None or url not in (None, server.url):
        message = f"The operator has registered no server {quote(name)} for this project."
        raise Invalid(message, field="server", code="unknown_server")
    if server.key_is_lost:
        message = f"The server {quote(name)} lacks its key, which no backup has. The operator can enter it."
        raise Conflict(message, field="server", code="key_missing")
    return server


def server_summary(server: ModelServer) -> ServerSummary:
    return ServerSummary(server.name, server.url, server.parallel, server.has_key)


def server_details(server: ModelServer) -> ServerDetails:
    slugs = None if server.for_all else sorted(project.slug for project in server.projects.all())
    return ServerDetails(server_summary(server), slugs)


def in_batches(among: QuerySet[Document], documents: Documents) -> Iterator[list[Document]]:
    """Those of the documents that are `among` these, a few at a time."""
    for start in range(0, len(documents), DOCUMENTS_AT_ONCE):
        pks = documents[start : start + DOCUMENTS_AT_ONCE].tolist()
        found = among.in_bulk(pks)
        yield [found[pk] for pk in pks if pk in found]


def last_completions(
    prompt: int, documents: Sequence[Document], until: int | None = None
) -> dict[int, Completion]:
    """By document. `until` is the primary key of the last one to count."""
    found = Completion.objects.filter(prompt=prompt, document__in=[document.pk for document in documents])
    in_order = sorted(found, key=lambda completion: completion.pk)
    return {one.document_id: one for one in in_order if until is None or one.pk <= until}


def replies_to(
    prompt_builder: PromptBuilder, prompt: int, documents: Documents, until: int | None = None
) -> Iterator[tuple[Document, Completion, ModelReply]]:
    """The stored replies about these documents, read."""
    for batch in in_batches(Document.with_staged.all(), documents):
        stored = last_completions(prompt, batch, until)
        for document in batch:
            if completion := stored.get(document.pk):
                read = read_answers(prompt_builder, completion, document)
                reply = ModelReply(
                    id=document.key,
                    reply=completion.text,
                    swapped=prompt_builder.is_swapped(document),
                    answers=read.values,
                    abstentions=read.abstentions,
                    prompt_tokens=completion.prompt_tokens,
                    completion_tokens=completion.completion_tokens,
                )
                yield document, completion, reply


def recipe_of(run: Run) -> Recipe:
    if run.source != RunSource.LANGUAGE_MODEL:
        raise Http404("No language model made this run here, so it has no prompt or replies.")
    return msgspec.convert(run.recipe, Recipe)


def run_replies(run: Run, documents: Documents) -> Iterator[tuple[Document, ModelReply]]:
    """Each has the answers to the run's question, and to those that it depends on."""
    recipe = recipe_of(run)
    prompt_builder = PromptBuilder(run.revision, recipe.using, run.question_key)
    found = replies_to(prompt_builder, recipe.prompt_id, documents, recipe.last_completion)
    return ((document, reply) for document, _, reply in found)


def run_prompt(run: Run) -> RunPrompt:
    recipe = recipe_of(run)
    prompt = run.project.prompts.get(pk=recipe.prompt_id)
    return RunPrompt(recipe, prompt.text, json.loads(prompt.schema))


def reasons(recipe: Recipe) -> list[tuple[Reason, int]]:
    """Why the model abstained, the commonest reason first."""
    return sorted(
        ((Reason(key), n) for key, n in recipe.abstentions.items()), key=lambda one: (-one[1], one[0])
    )
