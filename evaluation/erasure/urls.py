from django.urls import path

from evaluation.erasure import api, views

pages = [
    path("projects/<slug:slug>/erase/person/", views.person, name="person"),
    path("projects/<slug:slug>/erase/documents/", views.documents, name="documents"),
    path("accounts/<int:pk>/erase/", views.account, name="account"),
    path("erasures/<uuid:pk>/", views.done, name="done"),
]
routes = [
    path("projects/<slug:slug>/erasures/person/preview/", api.PersonPreview.as_view()),
    path("projects/<slug:slug>/erasures/person/", api.ErasePerson.as_view()),
    path("projects/<slug:slug>/erasures/documents/preview/", api.DocumentsPreview.as_view()),
    path("projects/<slug:slug>/erasures/documents/", api.EraseDocuments.as_view()),
    path("accounts/<str:username>/erasure/", api.EraseAccount.as_view()),
]
