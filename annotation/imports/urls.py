from django.http import HttpResponse
from django.urls import URLPattern, path

from annotation.imports import api

pages: list[URLPattern] = [
    path("new-project/from-labels/", lambda request, **_: HttpResponse(), name="project"),
    path("projects/<slug:slug>/import/documents/", lambda request, **_: HttpResponse(), name="documents"),
    path("projects/<slug:slug>/import/labels/", lambda request, **_: HttpResponse(), name="labels"),
]
routes = [
    path("projects/<slug:slug>/documents/import/", api.DocumentsImport.as_view()),
    path("projects/<slug:slug>/documents.<table:suffix>", api.DocumentsFile.as_view(), name="documents-file"),
    path("projects/<slug:slug>/rounds/import/", api.LabelsImport.as_view()),
    path(
        "projects/<slug:slug>/rounds/<int:number>/labels.conll",
        api.LabelsConll.as_view(),
        name="labels-conll",
    ),
    path(
        "projects/<slug:slug>/rounds/<int:number>/labels.<table:suffix>",
        api.LabelsFile.as_view(),
        name="labels-file",
    ),
]
