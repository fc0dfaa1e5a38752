"""The column of messages that every table of texts gets, once its project has chats."""

from collections.abc import Iterable, Iterator, Sequence

from annotation.files.chats import messages_in
from annotation.files.column_names import CHATS
from annotation.files.writers import ROWS_IN_A_CHUNK, batched, with_cell
from annotation.names import fold
from annotation.projects.models import Project


def with_messages(
    project: Project, columns: Sequence[str], rows: Iterable[Sequence[object]], *, id_column: str = "id"
) -> tuple[Sequence[str], Iterator[Sequence[object]]]:
    """The table with each chat's messages after its `text`, under the first usual name that is free."""
    chats = project.documents.filter(turns__isnull=False)
    name = next((name for name in CHATS if name not in map(fold, columns)), None)
    if name is None or "text" not in columns or not chats.exists():
        return columns, iter(rows)
    id_at, after = columns.index(id_column), columns.index("text") + 1

    def longer_rows() -> Iterator[Sequence[object]]:
        for batch in batched(rows, ROWS_IN_A_CHUNK):
            turns = dict(chats.filter(key__in={row[id_at] for row in batch}).values_list("key", "turns"))
            for row in batch:
                own = turns.get(str(row[id_at]))
                yield with_cell(row, after, own and messages_in(str(row[after - 1]), own))

    return [*columns[:after], name, *columns[after:]], longer_rows()
