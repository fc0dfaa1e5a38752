from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("new-project/", lambda request, **_: HttpResponse(), name="create"),
    path("projects/<slug:slug>/settings/", lambda request, **_: HttpResponse(), name="settings"),
]
routes: list[URLPattern] = []
