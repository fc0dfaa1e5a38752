from django.http import HttpResponse
from django.urls import URLPattern, path

from annotation.lifecycle import api

pages: list[URLPattern] = [
    path("new-project/", lambda request, **_: HttpResponse(), name="create"),
    path("projects/<slug:slug>/settings/", lambda request, **_: HttpResponse(), name="settings"),
]
routes = [
    path("projects/", api.Projects.as_view()),
    path("projects/<slug:slug>/", api.ProjectDetail.as_view()),
]
