import pytest
import requests

from tests.python_client.adapters import URL, DjangoAdapter, token_of


@pytest.fixture
def adapter(monkeypatch, tmp_path):
    """Every `requests.Session` reaches Django in this process. Files land in a folder of the test's own."""
    adapter = DjangoAdapter()
    monkeypatch.setattr(requests.Session, "get_adapter", lambda self, url: adapter)
    monkeypatch.setenv("GOLDSMITH_URL", URL)
    monkeypatch.chdir(tmp_path)
    return adapter


@pytest.fixture
def as_lead(cast, adapter, monkeypatch):
    """`Goldsmith()` is the lead's."""
    monkeypatch.setenv("GOLDSMITH_TOKEN", token_of(cast.lead))
