from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/adjudication/", lambda request, **_: HttpResponse(), name="queue"),
    path(
        "projects/<slug:slug>/adjudication/<int:document>/",
        lambda request, **_: HttpResponse(),
        name="document",
    ),
]
routes: list[URLPattern] = []
