from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = [
    path("projects/<slug:slug>/rounds/<int:number>/agreement/", lambda request, **_: HttpResponse(), name="round"),
    path("projects/<slug:slug>/rounds/<int:number>/annotators/", lambda request, **_: HttpResponse(), name="annotators"),
    path("projects/<slug:slug>/rounds/<int:number>/disagreements/", lambda request, **_: HttpResponse(), name="disagreements"),
]
routes: list[URLPattern] = []
