from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/members/", lambda request, **_: HttpResponse(), name="members"),
]
routes: list[URLPattern] = []
