from django.urls import path

from evaluation.comparison import api, views

MODELS = "projects/<slug:slug>/models/"
GOLD = "projects/<slug:slug>/gold/<int:number>/"

pages = [
    path(MODELS, views.leaderboard, name="leaderboard"),
    path(MODELS + "leaderboard.<chart:suffix>", views.leaderboard_chart, name="leaderboard-chart"),
    path(MODELS + "compare/", views.compare, name="compare"),
    path(MODELS + "comparison.<chart:suffix>", views.comparison_chart, name="comparison-chart"),
    path(MODELS + "strategies/", views.strategies, name="strategies"),
]
routes = [
    path(GOLD + "leaderboard/", api.Leaderboard.as_view()),
    path(GOLD + "leaderboard.md", api.LeaderboardText.as_view(syntax="md"), name="leaderboard-markdown"),
    path(GOLD + "leaderboard.tex", api.LeaderboardText.as_view(syntax="tex"), name="leaderboard-latex"),
    path(GOLD + "leaderboard.<table:suffix>", api.LeaderboardTable.as_view(), name="leaderboard-file"),
    path(GOLD + "human-baseline/", api.HumanBaseline.as_view()),
    path(
        GOLD + "human-baseline.<table:suffix>", api.HumanBaselineTable.as_view(), name="human-baseline-file"
    ),
    path(GOLD + "strategies/", api.Strategies.as_view()),
    path(GOLD + "strategies.<table:suffix>", api.StrategiesTable.as_view(), name="strategies-file"),
    path(GOLD + "comparisons/", api.Comparisons.as_view()),
    path(GOLD + "differences.<table:suffix>", api.Differences.as_view(), name="differences-file"),
]
