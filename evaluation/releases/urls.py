from django.urls import path

from evaluation.releases import api, views

pages = [
    path("projects/<slug:slug>/releases/", views.releases, name="list"),
    path("projects/<slug:slug>/releases/<int:number>/delete/", views.delete, name="delete"),
]
routes = [
    path("projects/<slug:slug>/releases/", api.Releases.as_view(), name="releases"),
    path("projects/<slug:slug>/releases/<int:number>/", api.ReleaseDetail.as_view(), name="release"),
    path("projects/<slug:slug>/releases/<int:number>.zip", api.ReleaseFile.as_view(), name="release-file"),
]
