import pytest

from tests.moving.study import KEPT_FILES


@pytest.fixture
def file():
    """The file of the project in `study.py`, as the newest release wrote it."""
    return KEPT_FILES[-1].read_bytes()
