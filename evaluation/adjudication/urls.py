from django.http import HttpResponse
from django.urls import URLPattern, path

from evaluation.adjudication import api

pages: list[URLPattern] = [
    path("projects/<slug:slug>/adjudication/", lambda request, **_: HttpResponse(), name="queue"),
    path(
        "projects/<slug:slug>/adjudication/<int:document>/",
        lambda request, **_: HttpResponse(),
        name="document",
    ),
]
routes = [
    path("projects/<slug:slug>/adjudications/", api.Adjudications.as_view(), name="adjudications"),
    path(
        "projects/<slug:slug>/adjudications/<int:id>/", api.AdjudicationDetail.as_view(), name="adjudication"
    ),
    path("projects/<slug:slug>/disputes/", api.OpenDisputes.as_view(), name="disputes"),
]
