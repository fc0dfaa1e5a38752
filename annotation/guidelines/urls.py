from django.urls import path

from annotation.guidelines import api, draft_views, views

pages = [
    path("projects/<slug:slug>/guideline/", views.revision, name="current"),
    path("projects/<slug:slug>/guideline/revisions/", views.history, name="history"),
    path("projects/<slug:slug>/guideline/revisions/<int:number>/", views.revision, name="revision"),
    path("projects/<slug:slug>/guideline/revisions/<int:number>/print/", views.printable, name="print"),
    path("projects/<slug:slug>/guideline/revisions/<int:number>/restore/", views.restore, name="restore"),
    path("projects/<slug:slug>/guideline/changes/<int:old>/<int:new>/", views.diff, name="diff"),
    path("projects/<slug:slug>/guideline/edit/", draft_views.edit, name="edit"),
    path("projects/<slug:slug>/guideline/publish/", draft_views.publish, name="publish"),
    path("projects/<slug:slug>/guideline/discard/", draft_views.discard, name="discard"),
    path("projects/<slug:slug>/guideline/examples/<int:document>/", draft_views.promote, name="promote"),
    path("preview/", draft_views.preview, name="preview"),
]
routes = [
    path("projects/<slug:slug>/revisions/", api.Revisions.as_view()),
    path("projects/<slug:slug>/revisions/<int:number>/", api.RevisionDetail.as_view()),
    path("projects/<slug:slug>/revisions/<int:number>/changes/", api.RevisionChanges.as_view()),
    path("projects/<slug:slug>/revisions/<int:number>/restore/", api.Restore.as_view()),
    path("projects/<slug:slug>/draft/", api.DraftDetail.as_view(), name="draft"),
    path("projects/<slug:slug>/draft/publish/", api.Publish.as_view()),
    path("projects/<slug:slug>/draft/examples/", api.Examples.as_view()),
]
