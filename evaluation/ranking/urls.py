from django.urls import path

from evaluation.ranking import api, views

RANKING = "projects/<slug:slug>/rounds/<int:number>/ranking"

pages = [
    path(f"{RANKING}/", views.ranking, name="round"),
    path(f"{RANKING}/head-to-head/", views.head_to_head, name="head-to-head"),
]
routes = [
    path(f"{RANKING}/", api.RankingView.as_view()),
    path(f"{RANKING}.<paper:suffix>", api.RatingsFile.as_view(), name="ranking-file"),
    path(f"{RANKING}/wins.<table:suffix>", api.WinsFile.as_view(), name="ranking-wins-file"),
    path(
        f"{RANKING}/head-to-head.<table:suffix>",
        api.HeadToHeadFile.as_view(),
        name="ranking-head-to-head-file",
    ),
]
