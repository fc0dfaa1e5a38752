from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/", lambda request, **_: HttpResponse(), name="overview"),
]
routes: list[URLPattern] = []
