from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.errors import Conflict, picked
from annotation.jobs.models import Job
from annotation.jobs.queries import check_result, jobs_of
from annotation.jobs.tasks import cancel, retry, retry_with_option
from annotation.projects.access import ProjectRequest, membership
from annotation.web.addresses import with_prefix


def detail(request: ProjectRequest, pk: UUID) -> HttpResponse:
    """Shows a job's progress, then leads on to what it made, or lists what went wrong."""
    job = get_object_or_404(jobs_of(request.user), pk=pk)
    if request.method == "POST":
        if pick := picked(job.choices, request.POST.get("decide")):
            choice, reading = pick
            retry_with_option(job, choice.option, reading.value)
        else:
            retry(job)
        return redirect(job)
    if job.project:
        request.member = membership(request.user, job.project.slug)
    if job.state == Job.State.DONE:
        check_result(job)
        if job.message:
            messages.success(request, job.message)
        return redirect(with_prefix(job.next_url) or "home")
    return render(request, "jobs/detail.html", {"job": job, "back_url": with_prefix(job.back_url)})


@require_POST
def cancel_job(request: ProjectRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(jobs_of(request.user), pk=pk)
    try:
        cancel(job)
    except Conflict as too_late:
        messages.warning(request, f"It was too late to cancel. {too_late}")
    return redirect(job)


def progress(request: ProjectRequest, pk: UUID) -> HttpResponse:
    """The progress bar. It polls until the job ends, and then reloads the page that it is on."""
    job = jobs_of(request.user).filter(pk=pk).first()
    if job and not job.finished:
        return render(request, "jobs/progress.html", {"job": job})
    reload = HttpResponseClientRefresh()
    reload.status_code = 200 if job else 404  # After a plain 404, the bar would poll for ever.
    return reload
