from django.http import HttpResponse
from django.urls import URLPattern, path

from evaluation.gold import api

pages: list[URLPattern] = [
    path("projects/<slug:slug>/gold/", lambda request, **_: HttpResponse(), name="list"),
    path("projects/<slug:slug>/gold/new/", lambda request, **_: HttpResponse(), name="build"),
    path("projects/<slug:slug>/gold/<int:number>/", lambda request, **_: HttpResponse(), name="detail"),
]
routes = [
    path("projects/<slug:slug>/gold/", api.Versions.as_view(), name="gold-versions"),
    path("projects/<slug:slug>/gold/import/", api.Import.as_view(), name="gold-import"),
    path("projects/<slug:slug>/gold/preview/", api.Preview.as_view(), name="gold-preview"),
    path("projects/<slug:slug>/gold/<int:number>/", api.VersionDetail.as_view(), name="gold-version"),
    path(
        "projects/<slug:slug>/gold/<int:number>/difference/<int:other>/",
        api.Difference.as_view(),
        name="gold-difference",
    ),
]
