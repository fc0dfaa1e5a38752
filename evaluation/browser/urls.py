from django.http import HttpResponse
from django.urls import URLPattern, path

from evaluation.browser import api

pages: list[URLPattern] = [
    path("projects/<slug:slug>/documents/", lambda request, **_: HttpResponse(), name="list"),
    path("projects/<slug:slug>/documents/<int:pk>/", lambda request, **_: HttpResponse(), name="document"),
]
routes = [path("projects/<slug:slug>/documents/", api.Documents.as_view())]
