from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/gold/", lambda request, **_: HttpResponse(), name="list"),
    path("projects/<slug:slug>/gold/new/", lambda request, **_: HttpResponse(), name="build"),
    path("projects/<slug:slug>/gold/<int:number>/", lambda request, **_: HttpResponse(), name="detail"),
]
routes: list[URLPattern] = []
