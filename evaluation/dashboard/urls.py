from django.urls import path

from evaluation.dashboard import api, views

pages = [path("projects/<slug:slug>/", views.overview, name="overview")]
routes = [path("projects/<slug:slug>/next-steps/", api.NextSteps.as_view())]
