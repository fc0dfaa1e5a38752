"""Installing as a user does, into a clean environment outside the checkout."""

import re
import subprocess
import sys
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.cast import Cast
from tests.client import Client
from tests.processes import EMBEDDED, Server
from tests.python_client.adapters import token_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def new_environment(folder):
    """Gives its `pip`."""
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    return lambda *words: subprocess.run([folder / "venv/bin/pip", "--quiet", *words], check=True)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The second way to install finds the libraries and the demo that the first has left."""
    folder = tmp_path_factory.mktemp("home")
    return folder, new_environment(folder)


def assert_serves_the_demo(folder):
    server = Server("--demo", **EMBEDDED, PYTHONPATH="", GOLDSMITH_DATA_DIR=str(folder / "data"))
    server.program = [folder / "venv/bin/goldsmith"]
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with server:
        browser.open(server.links()[0])
        page = browser.open(f"{server.url}/projects/dime-novels/").read().decode()
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
        assert "Alpha <b>rose</b>" in " ".join(page.split())
        assert len(assets) > 5
        assert all(browser.open(server.url + asset).status == 200 for asset in assets)
        lead = Client(server.port, server.run("token", "demo-lead"), "dime-novels")
        gold = lead.get("gold/")["results"][0]
        assert lead.post("gold/", **gold["recipe"])["fingerprint"] == gold["fingerprint"]


@pytest.mark.parametrize("source", ["git URL", "wheel"])
def test_it_installs_with_the_newest_libraries_and_serves_the_demo(home, source):
    folder, pip = home
    pip("uninstall", "--yes", "goldsmith")
    if source == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        pip("install", "--no-compile", *folder.glob("*.whl"))
    elif (ROOT / ".git").exists():
        pip("install", "--no-compile", f"git+{ROOT.as_uri()}")
    else:
        pytest.skip("Installs the last commit.")
    assert_serves_the_demo(folder)


def test_the_clients_wheel_needs_no_django(tmp_path, server):
    pip = new_environment(tmp_path)
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT / "client")
    pip("install", "--no-compile", "--constraint", ROOT / "constraints.txt", *tmp_path.glob("*.whl"))
    cast = Cast()
    cast.add_documents({"007": "Lovely"})
    script = """
import importlib.metadata, importlib.resources, importlib.util, goldsmith_client
assert importlib.util.find_spec("django") is None
assert (importlib.resources.files("goldsmith_client") / "py.typed").is_file()
assert importlib.metadata.version("goldsmith-client") == goldsmith_client.__version__
assert goldsmith_client.Goldsmith().project("study").documents()["id"].tolist() == ["007"]
"""
    environment = {"GOLDSMITH_URL": server.url, "GOLDSMITH_TOKEN": token_of(cast.lead)}
    subprocess.run(
        [tmp_path / "venv/bin/python", "-I", "-c", script], cwd=tmp_path, env=environment, check=True
    )
