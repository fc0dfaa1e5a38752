"""Any route, by its address: JSON, lists, tables, uploads and files."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import pandas as pd
import requests
from pyarrow import parquet

from goldsmith_client.errors import Refusal
from goldsmith_client.frames import table_frame
from goldsmith_client.polling import wait_for
from goldsmith_client.transport import Transport, json_in
from goldsmith_client.uploads import Data, FilePath, files_in, frame_file, frame_in
from goldsmith_client.values import plain, segment

PAGE_SIZE = 1_000
CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Api:
    """The routes under one address, such as a project's. Use it for a route that has no method of its own.

    Each call retries, waits for its job and raises refusals. Keywords are the route's parameters or fields.
    Those that are None are left out, but for `put` and `patch`, which send null.
    """

    transport: Transport = field(repr=False)
    progress: bool | None = field(repr=False)
    prefix: str = ""

    def under(self, route: str) -> Self:
        """The routes under this one. Here and everywhere, a route that starts with `/` is under `/api/v1`."""
        return replace(self, prefix=self._route(route))

    def get(self, route: str, /, **parameters: Any) -> Any:
        """The route's JSON."""
        return self._call("GET", route, params=_as_text(parameters))

    def post(self, route: str, /, **fields: Any) -> Any:
        """Sends the fields as JSON, and returns the answer's."""
        return self._call("POST", route, json=plain(given(**fields)) or None)

    def put(self, route: str, /, **fields: Any) -> Any:
        """Sends the fields as JSON, and returns the answer's."""
        return self._call("PUT", route, json=plain(fields))

    def patch(self, route: str, /, **fields: Any) -> Any:
        """Sends the fields as JSON, and returns the answer's."""
        return self._call("PATCH", route, json=plain(fields))

    def delete(self, route: str, /, **parameters: Any) -> Any:
        """Deletes, and returns the answer's JSON if it has any."""
        return self._call("DELETE", route, params=_as_text(parameters))

    def pages(self, route: str, /, **parameters: Any) -> Iterator[dict[str, Any]]:
        """The results on all of a list's pages."""
        page = self.get(route, **{"page_size": PAGE_SIZE} | parameters)
        yield from page["results"]
        while page["next"]:
            # Only the link's query is used: behind a proxy, the server may name another host.
            page = self.get(route, **parse_qs(urlsplit(page["next"]).query, keep_blank_values=True))
            yield from page["results"]

    def table(self, route: str, /, **parameters: Any) -> pd.DataFrame:
        """A route that comes as a table. Give it without a suffix, as in `"documents"`."""
        route, query = self._route(route), _as_text(parameters)
        if rows := self.transport.send("GET", f"{route}.jsonl", _json_lines, params=query):
            return table_frame(rows)
        # Without rows, JSON Lines doesn't name the columns.
        content = self.transport.send("GET", f"{route}.parquet", lambda reply: reply.content, params=query)
        return table_frame([], *parquet.read_schema(BytesIO(content)).names)

    def upload(self, route: str, data: Data, /, **fields: Any) -> Any:
        """Sends a DataFrame or files as `file`, and returns the answer's JSON."""
        frame = frame_in(data)
        files = files_in(data) if frame is None else [frame_file(frame)]
        try:
            return self._call("POST", route, data=_as_text(fields), files=[("file", one) for one in files])
        except Refusal as error:
            if frame is not None:
                error.frame = frame.iloc[[row - 1 for row in error.rows if 0 < row <= len(frame)]]
            raise

    def download(self, route: str, to: FilePath | None = None, /, **parameters: Any) -> Path:
        """Saves a file, such as `"leaderboard.tex"`, to a path or into a folder: by default, the current one.

        An existing file is replaced only once the new one is whole.
        """
        path = file_path(to, urlsplit(route).path)
        partial = path.with_name(f".{uuid4().hex}.part")

        def save(response: requests.Response) -> None:
            with partial.open("wb") as file:
                file.writelines(response.iter_content(CHUNK_BYTES))

        try:
            self.transport.send("GET", self._route(route), save, params=_as_text(parameters))
            return partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def wait(self, job: Mapping[str, Any]) -> Any:
        """The result of a job, given its JSON."""
        return wait_for(job, lambda: self.get(f"/jobs/{segment(job['id'])}/"), progress=self.progress)

    def _route(self, route: str) -> str:
        return route[1:] if route.startswith("/") else self.prefix + route

    def _call(self, method: str, route: str, **content: Any) -> Any:
        try:
            status, answer = self.transport.send(
                method, self._route(route), lambda reply: (reply.status_code, json_in(reply)), **content
            )
        except KeyboardInterrupt as interrupt:
            if method != "GET":
                interrupt.add_note(
                    "The request may have arrived. Goldsmith(…).jobs() lists any job it began."
                )
            raise
        return self.wait(answer) if status == 202 else answer


def file_path(to: FilePath | None, name: str) -> Path:
    """Where to save a file: `to` itself or, if that is a folder, the last part of `name` in it."""
    path = Path(to or ".")
    return path / Path(name).name if path.is_dir() else path


def given(**fields: Any) -> dict[str, Any]:
    """The fields that aren't None."""
    return {name: value for name, value in fields.items() if value is not None}


def _as_text(fields: Mapping[str, Any]) -> list[tuple[str, str]]:
    """For a query or a form: a list is repeated, and what is no string is JSON."""
    return [
        (name, item if isinstance(item, str) else json.dumps(item))
        for name, value in plain(fields).items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None and item != {}
    ]


def _json_lines(response: requests.Response) -> list[dict[str, Any]]:
    return [json.loads(line) for line in response.iter_lines(CHUNK_BYTES, delimiter=b"\n") if line]
