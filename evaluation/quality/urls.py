from django.urls import path

from evaluation.quality import api, views

PROJECT = "projects/<slug:slug>"
QUALITY = f"{PROJECT}/rounds/<int:number>/quality"

pages = [
    path(f"{PROJECT}/alerts/", views.alerts, name="alerts"),
    path(f"{QUALITY}/", views.round_quality, name="round"),
    path(f"{QUALITY}/evidence/", views.annotator, name="annotator"),
    path(f"{QUALITY}/dismiss/", views.dismiss, name="dismiss"),
]
routes = [
    path(f"{QUALITY}/", api.RoundQualityView.as_view()),
    path(f"{QUALITY}/dismissals/", api.Dismissals.as_view()),
    path(f"{QUALITY}.<table:suffix>", api.QualityFile.as_view(), name="quality-file"),
    path(f"{QUALITY}/evidence.<table:suffix>", api.EvidenceFile.as_view(), name="quality-evidence-file"),
    path(f"{QUALITY}/chart.<chart:suffix>", api.EvidenceChart.as_view(), name="quality-chart"),
]
