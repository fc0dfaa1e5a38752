from django.urls import path

from evaluation.moving import api, views

pages = [
    path("new-project/move/", views.import_project, name="import"),
    path("projects/<slug:slug>/settings/move/", views.export, name="export"),
]
routes = [
    path("project-imports/", api.ProjectImports.as_view()),
    path("projects/<slug:slug>/export/", api.Export.as_view()),
    path("projects/<slug:slug>/export.zip", api.ExportedFile.as_view(), name="project-file"),
]
