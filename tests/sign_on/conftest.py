import pytest

from tests.processes import OidcProvider
from tests.sign_on.people import register


@pytest.fixture(scope="session")
def provider_process():
    with OidcProvider() as process:
        yield process


@pytest.fixture
def provider(provider_process, settings, db):
    settings.OIDC_PROVIDER = register(provider_process, "http://testserver")
    return provider_process
