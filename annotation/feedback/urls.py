from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/feedback/", lambda request, **_: HttpResponse(), name="list"),
    path("projects/<slug:slug>/feedback/<int:pk>/", lambda request, **_: HttpResponse(), name="thread"),
]
routes: list[URLPattern] = []
