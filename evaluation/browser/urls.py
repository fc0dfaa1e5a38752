from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/documents/", lambda request, **_: HttpResponse(), name="list"),
    path("projects/<slug:slug>/documents/<int:pk>/", lambda request, **_: HttpResponse(), name="document"),
]
routes: list[URLPattern] = []
