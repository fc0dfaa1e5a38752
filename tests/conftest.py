import pytest
from hypothesis import settings

from annotation.jobs.tasks import inline_jobs
from tests.cast import Cast

LONGEST_FILES = {"test_demo_pages.py", "test_installing.py", "test_telltales.py"}
"""They start first, or one worker would still be at them when the others are done."""

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def with_stack_room(function):
    """CPython maps and unmaps 16 KB for each call that crosses the end of a chunk of frames.

    Under pytest's deep stack, the ORM's loops do so thousands of times in a test, which costs a seventh of
    the suite's time. A frame this large gets a chunk with room for all its callees.
    """

    def call():
        return function()

    call.__code__ = call.__code__.replace(co_stacksize=2**14)
    return call


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)
    for item in items:
        item.setup, item.runtest = with_stack_room(item.setup), with_stack_room(item.runtest)


@pytest.fixture
def make_cast(db):
    """`Cast`, with jobs run at once in the test's own transaction."""
    with inline_jobs():
        yield Cast


@pytest.fixture
def cast(make_cast):
    return make_cast()
