"""Writing a project to a file, as it stood at one moment. The rows keep this installation's primary keys."""

from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from django.db import models

from annotation.installation.backups import TableSummary, new_zip, snapshot, stored_rows, write_table
from annotation.jobs.models import Batch
from annotation.projects.models import Member, Project, pseudonym_order
from evaluation.moving.columns import Model, Table, tables
from evaluation.moving.reading import FORMAT, MANIFEST, Manifest, migrations
from evaluation.runs.models import Run

Progress = Callable[[float, str], object]


def pack(exporter: Member, path: Path, progress: Progress) -> None:
    with snapshot(), new_zip(path) as archive:
        packing, summaries = _Packing(exporter.project), {}
        for done, table in enumerate(tables()):
            rows = packing.rows(table, lambda: progress(0.9 * done / len(tables()), "Packing"))  # noqa: B023
            count = write_table(archive, table.model, rows)
            summaries[table.name] = TableSummary([field.name for field in table.fields], count)
        apps = {table.model._meta.app_label for table in tables()}
        newest = [key for key in migrations().graph.leaf_nodes() if key[0] in apps]
        manifest = Manifest(FORMAT, version("goldsmith"), newest, exporter.pk, summaries)
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))


class _Packing:
    """Leaves out what a job is still writing or deleting, and all that refers to that."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.packed: dict[Model, set[int]] = {
            model: set() for table in tables() for model in table.references.values()
        }
        self.with_accounts = set(project.members.exclude(account=None).values_list("pk", flat=True))

    def rows(self, table: Table, on_chunk: Callable[[], object]) -> Iterator[list[list[Any]]]:
        names = [field.name for field in table.fields]
        references = [(names.index(name), self.packed[model]) for name, model in table.references.items()]
        json = [at for at, field in enumerate(table.fields) if isinstance(field, models.JSONField)]
        edit = {Member: self._member, Run: self._run}.get(table.model)
        for chunk in stored_rows(self._published(table), table.fields):
            on_chunk()
            rows = list(map(list, chunk))
            for at, packed in references:
                rows = [row for row in rows if row[at] in packed or row[at] is None]
            if edit:
                rows = [list(edit(dict(zip(names, row, strict=True))).values()) for row in rows]
            for at in json:
                for row in rows:
                    row[at] = row[at] and msgspec.Raw(row[at])
            if table.model in self.packed:
                self.packed[table.model].update(row[0] for row in rows)
            yield rows

    def _published(self, table: Table) -> models.QuerySet[Any]:
        rows = table.rows_of(self.project)
        if table.model is Batch:
            return rows.filter(published=True)
        return rows.exclude(number=None) if hasattr(table.model, "number") else rows

    def _member(self, row: dict[str, Any]) -> dict[str, Any]:
        return row | {
            "had_account": row["had_account"] or row["id"] in self.with_accounts,
            "pseudonym_key": pseudonym_order(row["id"], row["pseudonym_key"]),
        }

    def _run(self, row: dict[str, Any]) -> dict[str, Any]:
        """The address of a model server is the installation's own business."""
        recipe = msgspec.json.decode(row["recipe"])
        return row | {"recipe": msgspec.json.encode(recipe | {"url": ""})} if "url" in recipe else row
