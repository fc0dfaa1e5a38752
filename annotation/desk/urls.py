from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/work/", lambda request, **_: HttpResponse(), name="home"),
    path("projects/<slug:slug>/work/<int:number>/", lambda request, **_: HttpResponse(), name="round"),
]
routes: list[URLPattern] = []
