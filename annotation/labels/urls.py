from django.urls import URLPattern, path

from annotation.labels import api

pages = [path("projects/<slug:slug>/rounds/<int:number>/labels/", lambda request, **_: None, name="list")]
routes = [
    path("projects/<slug:slug>/rounds/<int:number>/next/", api.Next.as_view(), name="next"),
    path("projects/<slug:slug>/rounds/<int:number>/labels/", api.Labels.as_view(), name="labels"),
]
