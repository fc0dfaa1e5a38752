"""The tabs of a project's navigation, as far as the member may see them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.module_loading import import_string

from annotation.projects.models import Member
from annotation.projects.roles import Permission


@dataclass(frozen=True)
class Tab:
    title: str
    route: str
    needs: Permission
    pages: tuple[str, ...]
    """The prefixes of the URL names under which the tab is current."""
    applies: str = ""
    """If not every project has a use for it: the path of a function of the project, in a later stage."""

    def is_for(self, member: Member) -> bool:
        return member.may(self.needs) and (not self.applies or import_string(self.applies)(member.project))


WORKFLOW = (
    Tab("Overview", "dashboard:overview", Permission.REVIEW, ("dashboard",)),
    Tab("Documents", "browser:list", Permission.REVIEW, ("browser", "imports:documents", "imports:replies")),
    Tab("Guideline", "guidelines:current", Permission.READ, ("guidelines",)),
    Tab(
        "Rounds",
        "rounds:list",
        Permission.REVIEW,
        (
            "rounds",
            "crowd",
            "labels",
            "agreement",
            "model_agreement",
            "ranking",
            "quality",
            "suggestions",
            "voiding",
            "review:send",
            "imports:labels",
        ),
    ),
    Tab("Gold", "gold:list", Permission.BENCHMARK, ("gold", "adjudication", "splits", "releases")),
    Tab(
        "Models",
        "comparison:leaderboard",
        Permission.BENCHMARK,
        ("comparison", "runs", "learner", "language_models"),
    ),
    Tab(
        "Corpus",
        "corpus:estimate",
        Permission.REVIEW,
        ("corpus",),
        "evaluation.corpus.parameters.has_estimates",
    ),
)
OTHER_TABS = (
    Tab("My work", "desk:home", Permission.LABEL, ("desk", "review:keep", "review:differences")),
    Tab("Feedback", "feedback:list", Permission.LABEL, ("feedback",)),
    Tab("Members", "projects:members", Permission.MANAGE, ("projects", "lifecycle:activity")),
    Tab(
        "Settings",
        "lifecycle:settings",
        Permission.MANAGE,
        ("lifecycle:settings", "lifecycle:delete", "moving", "erasure"),
    ),
)


def project_context(request: HttpRequest) -> dict[str, Any]:
    """A context processor: the `member`, `project` and `navigation` of a page under a project."""
    member: Member | None = getattr(request, "member", None)
    if member is None or request.resolver_match is None:
        return {}
    page, slug = request.resolver_match.view_name, member.project.slug

    def links(tabs: tuple[Tab, ...]) -> Iterator[tuple[str, str, bool]]:
        """Lazily, since a part of a page shows none."""
        for tab in tabs:
            if tab.is_for(member):
                yield tab.title, reverse(tab.route, args=[slug]), page.startswith(tab.pages)

    if getattr(request.user, "in_crowd", False):
        navigation = []
    elif member.may(Permission.REVIEW):
        navigation = [links(WORKFLOW), links(OTHER_TABS)]
    else:  # An annotator's own work comes first.
        navigation = [links(OTHER_TABS + WORKFLOW)]
    return {"member": member, "project": member.project, "navigation": navigation}
