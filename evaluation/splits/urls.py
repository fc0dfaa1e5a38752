from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/splits/", lambda request, **_: HttpResponse(), name="list"),
]
routes: list[URLPattern] = []
