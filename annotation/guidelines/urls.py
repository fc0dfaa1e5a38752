from django.http import HttpResponse
from django.urls import URLPattern, path

from annotation.guidelines import api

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
routes = [
    path("projects/<slug:slug>/revisions/", api.Revisions.as_view()),
    path("projects/<slug:slug>/revisions/<int:number>/", api.RevisionDetail.as_view()),
    path("projects/<slug:slug>/revisions/<int:number>/diff/<int:other>/", api.RevisionDiff.as_view()),
    path("projects/<slug:slug>/revisions/<int:number>/restore/", api.Restore.as_view()),
    path("projects/<slug:slug>/draft/", api.DraftDetail.as_view(), name="draft"),
    path("projects/<slug:slug>/draft/publish/", api.Publish.as_view()),
    path("projects/<slug:slug>/draft/examples/", api.Examples.as_view()),
]
