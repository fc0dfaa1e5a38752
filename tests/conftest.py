import pytest
from hypothesis import settings

from annotation.jobs.tasks import inline_jobs
from tests.cast import Cast

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture
def make_cast(db):
    """`Cast`, with jobs run at once in the test's own transaction."""
    with inline_jobs():
        yield Cast


@pytest.fixture
def cast(make_cast):
    return make_cast()
