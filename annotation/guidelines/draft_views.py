"""Working on the next revision."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.errors import Invalid
from annotation.guidelines import services
from annotation.guidelines.content import with_keys
from annotation.guidelines.diffs import compare
from annotation.guidelines.forms import DraftForm, PreviewForm, PromotionForm, PublishForm
from annotation.guidelines.queries import draft_content, question_histories
from annotation.projects.access import ProjectRequest, admit, project_page
from annotation.projects.roles import Permission
from annotation.web.addresses import way_back
from annotation.web.forms import posted, refusals_on

COMBINED = (
    "Someone else changed the draft while you were editing. It now has their changes and yours. "
    "Where you both rewrote the same line, both wordings are there for you to choose from."
)


@project_page(Permission.MANAGE)
@never_cache  # Or the back button would bring up the draft as it was before it was saved.
def edit(request: ProjectRequest) -> HttpResponse:
    project = request.project
    admit(request.member, Permission.MANAGE, writing=True)  # Before anyone types what can't be saved.
    form = DraftForm(draft_content(project), question_histories(project), **posted(request))
    if not form.is_valid():
        return render(request, "guidelines/edit.html", {"form": form, "newest": project.revisions.latest()})
    if services.combine_with_draft(request.member, form.content(), base=form.content("base_")):
        messages.warning(request, COMBINED)
        return redirect("guidelines:edit", project.slug)
    return redirect("guidelines:publish" if "review" in request.POST else "guidelines:edit", project.slug)


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    form = PreviewForm(request.POST)
    text = form.cleaned_data["guideline"] if form.is_valid() else str(form.errors["guideline"][0])
    return render(request, "guidelines/preview.html", {"text": text})


@project_page(Permission.MANAGE)
def publish(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = PublishForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            revision = services.publish_draft(request.member, **form.cleaned_data)
            messages.success(request, f"Revision {revision.number} is published. New rounds will use it.")
            return redirect("guidelines:current", project.slug)
    content = draft_content(project)
    try:
        upcoming = services.next_revision(project, content)
    except Invalid as unfinished:
        for problem in unfinished.problems[:5]:
            messages.error(request, f"The draft is saved, but can't be published yet. {problem}")
        return redirect("guidelines:edit", project.slug)
    diff = compare(project.revisions.latest(), upcoming)
    context = {"form": form, "version": content.version, "upcoming": upcoming, "diff": diff}
    return render(request, "guidelines/publish.html", context)


@project_page(Permission.MANAGE)
@require_POST
def discard(request: ProjectRequest) -> HttpResponse:
    services.discard_draft(request.member, version=request.POST.get("version"))
    messages.success(request, "The draft is discarded.")
    return redirect("guidelines:current", request.project.slug)


@project_page(Permission.MANAGE)
def promote(request: ProjectRequest, document: int) -> HttpResponse:
    project, asked = request.project, request.GET
    example = get_object_or_404(project.documents, pk=document)
    back = way_back(asked, otherwise=example.get_absolute_url())
    outlines = with_keys(draft_content(project).questions, question_histories(project))
    chosen = f"{asked.get('question') or (outlines and outlines[0]['key'])}:{asked.get('category')}"
    form = PromotionForm(outlines, initial={"category": chosen, "text": example.text}, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            question, _, category = form.cleaned_data["category"].partition(":")
            text = form.cleaned_data["text"].replace("\r\n", "\n")
            services.promote_document(
                request.member, example, question=question, category=category, text=text
            )
            messages.success(request, "The example is in the guideline's draft. Publish that to show it.")
            return redirect(back)
    return render(request, "guidelines/promote.html", {"form": form, "document": example, "back": back})
