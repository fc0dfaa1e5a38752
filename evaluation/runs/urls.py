from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/runs/new/", lambda request, **_: HttpResponse(), name="upload"),
    path("projects/<slug:slug>/runs/<int:pk>/", lambda request, **_: HttpResponse(), name="detail"),
]
routes: list[URLPattern] = []
