from itertools import count

import pytest
from django.db import transaction

from annotation.jobs.tasks import inline_jobs
from tests.cast import Cast
from tests.moving.figures import set_keys
from tests.moving.study import QUESTIONS, export, furnish_everything


@pytest.fixture(scope="module")
def furnished(django_db_setup, django_db_blocker):
    """Its keys have wide gaps, as other projects leave them."""
    starts = count(1)
    with django_db_blocker.unblock(), transaction.atomic(), inline_jobs():
        set_keys(100)
        cast = Cast(QUESTIONS)
        furnish_everything(cast, lambda: set_keys(100 + next(starts) / 100))
        cast.file = export(cast.lead)
        set_keys(200)
        cast.outsider.client  # noqa: B018  Its token must outlast each test.
        yield cast
        transaction.set_rollback(True)


@pytest.fixture
def study(furnished, db):
    return furnished
