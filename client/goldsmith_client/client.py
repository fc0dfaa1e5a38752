"""The way in."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self
from urllib.parse import urlsplit

import pandas as pd
import requests

from goldsmith_client.api import Api
from goldsmith_client.jobs import Job
from goldsmith_client.project import Project
from goldsmith_client.records import Record
from goldsmith_client.transport import BearerToken, Transport
from goldsmith_client.uploads import FilePath
from goldsmith_client.values import listed, segment


class Goldsmith:
    """A Goldsmith server, as one account sees it.

    Args:
        url: The address of its start page, with any sub-path. By default, the variable GOLDSMITH_URL.
        token: From *Account and API tokens*. By default GOLDSMITH_TOKEN, which is used for no other server
            than the one that GOLDSMITH_URL names, if that is set.
        retries: How often to try again after a lost connection, a 429 or a 5xx.
        timeout: The seconds to wait for a silent server. A job may take any time.
        progress: Whether jobs show a progress bar. By default, in a terminal or a notebook.
        session: A `requests.Session` of your own, as for a proxy or an institute's certificates.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retries: int = 5,
        timeout: float = 180,
        progress: bool | None = None,
        session: requests.Session | None = None,
    ) -> None:
        self.url = _address(url or os.environ.get("GOLDSMITH_URL", ""))
        self._session = session or requests.Session()
        auth = _auth(self.url, token)
        self.api = Api(Transport(self.url, auth, self._session, retries=retries, timeout=timeout), progress)
        """Every route under `/api/v1/`."""

    def account(self) -> Record:
        """Whose token this is."""
        return Record(self.api.get("account/"))

    def projects(self) -> pd.DataFrame:
        """Your projects, with your `role` in each."""
        return Project._frame(self.api.pages("projects/"))

    def project(self, slug: str) -> Project:
        """A project, by the name that it has in its address."""
        return Project(self.api, self.api.get(f"projects/{segment(slug)}/"))

    def create_project(
        self,
        name: str,
        questions: Iterable[Mapping[str, Any]] | Mapping[str, Any],
        *,
        guideline: str | None = None,
        slug: str | None = None,
        description: str | None = None,
        target: float | None = None,
        markdown: bool | None = None,
    ) -> Project:
        """Makes a project that you lead.

        A question is a dict such as `{"key": "tone", "type": "single_label", "categories": ["pos", "neg"]}`.
        `guideline` is Markdown, and `target` the agreement that you aim for. With `markdown`, the documents
        are shown as Markdown too.
        """
        made = self.api.post(
            "projects/",
            name=name,
            questions=listed(questions),
            guideline=guideline,
            slug=slug,
            description=description,
            target=target,
            markdown=markdown,
        )
        return Project(self.api, made)

    def import_project(
        self, file: FilePath, *, slug: str | None = None, as_exporter: bool | None = None
    ) -> Project:
        """Makes a project of the file from `Project.export`. Set `as_exporter` if you made the file."""
        made = self.api.upload("project-imports/", file, slug=slug, as_exporter=as_exporter)
        return self.project(made["slug"])

    def add_model_server(
        self,
        name: str,
        url: str,
        *,
        key: str | None = None,
        parallel: int | None = None,
        projects: Iterable[str] | None = None,
    ) -> Record:
        """For the operator: registers a language model's server, for some `projects` or for all."""
        return Record(
            self.api.post(
                "model-servers/", name=name, url=url, key=key, parallel=parallel, projects=listed(projects)
            )
        )

    def preview_erasing_account(
        self, username: str, *, labels: str | None = None, mentions: bool | None = None
    ) -> Record:
        """For the operator: what `erase_account` would touch, and its `confirm`."""
        return Record(
            self.api.get(f"accounts/{segment(username)}/erasure/", labels=labels, mentions=mentions)
        )

    def erase_account(
        self,
        username: str,
        *,
        labels: str,
        confirm: str,
        mentions: bool | None = None,
        new_lead: str | None = None,
    ) -> Record:
        """For the operator: erases an account, and does `Project.erase_person` in each of its projects.

        `new_lead` takes over those that it leads alone.
        """
        erased = self.api.post(
            f"accounts/{segment(username)}/erasure/",
            labels=labels,
            confirm=confirm,
            mentions=mentions,
            new_lead=new_lead,
        )
        return Record(erased)

    def jobs(self) -> pd.DataFrame:
        """Your jobs of the last week, newest first."""
        return Job._frame(self.api.pages("jobs/", page_size=100)).drop(columns="result", errors="ignore")

    def job(self, id: str) -> Job:
        """One of your jobs, to wait for, cancel or retry."""
        return Job(self.api, self.api.get(f"jobs/{segment(id)}/"))

    def close(self) -> None:
        """Closes the connections, as leaving a `with` block does."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Goldsmith({self.url!r})"


def _address(url: str) -> str:
    """The address without a last slash. No message quotes it, since it may be a token in the wrong place."""
    if not url:
        raise ValueError("Give the server's address, or set GOLDSMITH_URL.")
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("The server's address must start with https:// or http://.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("The server's address can't have a password, a ? or a #.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/api/v1')}"


def _auth(url: str, token: str | None) -> BearerToken:
    if token is None:
        token, own = os.environ.get("GOLDSMITH_TOKEN", ""), os.environ.get("GOLDSMITH_URL")
        if token and own and _address(own) != url:
            raise ValueError(f"GOLDSMITH_TOKEN is for {_address(own)}. Give a token for {url}.")
    token = token.strip()
    if not token:
        raise ValueError("Give a token, or set GOLDSMITH_TOKEN. Make one under “Account and API tokens”.")
    if not (token.isascii() and token.isprintable()):
        raise ValueError("The token has a line break or another character that no token has.")
    return BearerToken(token)
