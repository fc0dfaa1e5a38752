from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/guideline/", lambda request, **_: HttpResponse(), name="current"),
    path("projects/<slug:slug>/guideline/edit/", lambda request, **_: HttpResponse(), name="edit"),
    path(
        "projects/<slug:slug>/guideline/revisions/<int:number>/",
        lambda request, **_: HttpResponse(),
        name="revision",
    ),
    path(
        "projects/<slug:slug>/guideline/diff/<int:old>/<int:new>/",
        lambda request, **_: HttpResponse(),
        name="diff",
    ),
    path(
        "projects/<slug:slug>/guideline/examples/<int:document>/",
        lambda request, **_: HttpResponse(),
        name="promote",
    ),
]
routes: list[URLPattern] = []
