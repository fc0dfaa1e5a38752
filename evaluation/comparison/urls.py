from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/models/", lambda request, **_: HttpResponse(), name="leaderboard"),
]
routes: list[URLPattern] = []
