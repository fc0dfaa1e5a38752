import pytest
from django.db import IntegrityError

from annotation.documents.models import Document
from annotation.jobs import bulk
from tests.cast import Cast

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("orphan", [None, 0, 19])
def test_rows_are_stored_in_order_or_a_failed_commit_is_raised(monkeypatch, orphan):
    monkeypatch.setattr(bulk, "ROWS_PER_TRANSACTION", 3)
    project = Cast().project
    batch, keys = project.batches.create(), [f"d{n}" for n in range(20)]
    rows = [(key, batch.pk + (n == orphan)) for n, key in enumerate(keys)]
    template = Document(project=project, text="Text")
    if orphan is None:
        assert bulk.insert_rows(template, ["key", "batch"], rows) == 20
        assert list(Document.with_staged.order_by("pk").values_list("key", flat=True)) == keys
    else:
        with pytest.raises(IntegrityError):
            bulk.insert_rows(template, ["key", "batch"], rows)
