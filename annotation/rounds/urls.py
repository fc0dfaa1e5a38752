from django.http import HttpResponse
from django.urls import URLPattern, path

from annotation.rounds import api

pages: list[URLPattern] = [
    path("projects/<slug:slug>/rounds/", lambda request, **_: HttpResponse(), name="list"),
    path("projects/<slug:slug>/rounds/new/", lambda request, **_: HttpResponse(), name="create"),
    path("projects/<slug:slug>/rounds/<int:number>/", lambda request, **_: HttpResponse(), name="detail"),
]
routes = [
    path("projects/<slug:slug>/rounds/", api.Rounds.as_view()),
    path("projects/<slug:slug>/rounds/<int:number>/", api.RoundDetail.as_view()),
    path("projects/<slug:slug>/rounds/<int:number>/close/", api.Close.as_view()),
    path("projects/<slug:slug>/rounds/<int:number>/reopen/", api.Reopen.as_view()),
    path("projects/<slug:slug>/rounds/<int:number>/annotators/", api.Annotators.as_view()),
    path("projects/<slug:slug>/rounds/<int:number>/annotators/<path:name>/", api.Annotator.as_view()),
]
