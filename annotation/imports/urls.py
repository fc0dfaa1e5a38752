from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("new-project/from-labels/", lambda request, **_: HttpResponse(), name="project"),
    path("projects/<slug:slug>/import/documents/", lambda request, **_: HttpResponse(), name="documents"),
    path("projects/<slug:slug>/import/labels/", lambda request, **_: HttpResponse(), name="labels"),
]
routes: list[URLPattern] = []
