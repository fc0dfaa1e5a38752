from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.accounts.access import AccountRequest
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.web.forms import posted, refusals_on
from evaluation.moving import services, tasks
from evaluation.moving.forms import ImportForm
from evaluation.moving.results import ExportedProject


@project_page(Permission.MANAGE, even_archived=True)
def export(request: ProjectRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect(tasks.start_export(request.member))
    services.check_export(request.member)
    upload = tasks.packed_files(request.member).first()
    return render(request, "moving/export.html", {"packed": upload and ExportedProject.of(upload)})


def import_project(request: AccountRequest) -> HttpResponse:
    form = ImportForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data.pop("file")
            return redirect(
                tasks.start_import(request.user, file, services.ImportChoices(**form.cleaned_data))
            )
    return render(request, "moving/import.html", {"form": form})
