from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.web.forms import posted, refusals_on
from evaluation.corpus.parameters import CorpusScope
from evaluation.releases import services, tasks
from evaluation.releases.forms import ReleaseForm
from evaluation.releases.queries import releases_of


@project_page(Permission.MANAGE)
def releases(request: ProjectRequest) -> HttpResponse:
    """The Corpus tab links here with its query, to have that estimate released too."""
    estimate = CorpusScope.read(request.member, request.GET) if "rounds" in request.GET else None
    form = ReleaseForm(request.project, initial=request.GET.dict(), **posted(request))
    if form.is_valid():
        with refusals_on(form):
            plan = services.ReleasePlan(**form.cleaned_data, corpus=estimate.order if estimate else None)
            services.check_plan(request.member, plan)
            return redirect(
                tasks.make_release.start(request.member, plan=plan, back_url=request.get_full_path())
            )
    context = {
        "form": form,
        "estimate": estimate,
        "releases": releases_of(request.project),
        "has_gold": request.project.gold_versions.exists(),
    }
    return render(request, "releases/list.html", context)


@project_page(Permission.MANAGE)
@require_POST
def delete(request: ProjectRequest, number: int) -> HttpResponse:
    services.delete_release(request.member, get_object_or_404(releases_of(request.project), number=number))
    messages.success(request, f"Release {number} is deleted.")
    return redirect("releases:list", request.project.slug)
