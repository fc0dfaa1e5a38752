"""Each stage's `urls.py` lists its `pages`, in a namespace of its name, and its API `routes`, in `api`."""

import re
from collections.abc import Iterable
from importlib import import_module

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path, re_path, register_converter
from django.urls.converters import StringConverter
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation

from annotation.desk.views import projects
from annotation.installation.views import health, server_error
from annotation.web import api, views
from config.schema import RENDERERS
from evaluation.reports.files import SUFFIXES

STAGES = [
    "annotation.accounts",
    "annotation.projects",
    "annotation.jobs",
    "annotation.guidelines",
    "evaluation.voiding",  # Before the rounds, whose last route takes any name, with slashes too.
    "annotation.rounds",
    "annotation.labels",
    "annotation.feedback",
    "annotation.desk",
    "annotation.crowd",
    "annotation.sign_on",
    "annotation.lifecycle",
    "annotation.mail",
    "annotation.imports",
    "annotation.installation",
    "evaluation.agreement",
    "evaluation.ranking",
    "evaluation.quality",
    "evaluation.adjudication",
    "evaluation.gold",
    "evaluation.review",
    "evaluation.splits",
    "evaluation.runs",
    "evaluation.model_agreement",
    "evaluation.learner",
    "evaluation.language_models",
    "evaluation.suggestions",
    "evaluation.comparison",
    "evaluation.corpus",
    "evaluation.releases",
    "evaluation.moving",
    "evaluation.browser",
    "evaluation.erasure",
    "evaluation.dashboard",
]


def one_of(choices: Iterable[str]) -> type[StringConverter]:
    return type("Choice", (StringConverter,), {"regex": "|".join(map(re.escape, choices))})


for converter, suffixes in SUFFIXES.items():
    register_converter(one_of(suffixes), converter)

stages = {stage.partition(".")[2]: import_module(f"{stage}.urls") for stage in STAGES}
routes = [
    path(
        "schema/",
        SpectacularAPIView.as_view(
            content_negotiation_class=DefaultContentNegotiation, renderer_classes=RENDERERS
        ),
        name="schema",
    ),
    path("docs/", views.ApiDocs.as_view(), name="docs"),
    *(route for urls in stages.values() for route in urls.routes),
    re_path("", csrf_exempt(login_not_required(api.no_such_route))),
]
urlpatterns: list[URLPattern | URLResolver] = [
    path("", projects, name="home"),
    path("healthz", health),
    path("api/v1/", include((routes, "api"))),
    *(path("", include((urls.pages, name))) for name, urls in stages.items()),
]
if settings.PATH_PREFIX:
    # Not as Django's script prefix, which each thread has to set: this way `reverse` is right in all.
    urlpatterns = [path(f"{settings.PATH_PREFIX[1:]}/", include(urlpatterns))]
handler500 = server_error
