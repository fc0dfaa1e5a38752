import re
import subprocess
import sys
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.processes import EMBEDDED, Server

ROOT = Path(__file__).parents[2]


class Installed(Server):
    def start(self):
        self.spawn(
            self.program, "serve", "--demo", "--port", str(self.port), env=self.environment, cwd=self.folder
        )


@pytest.mark.slow
def test_the_wheel_serves_the_demo_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    pip = [tmp_path / "venv/bin/pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    subprocess.run(
        [*pip, "install", "--constraint", ROOT / "constraints.txt", *tmp_path.glob("*.whl")], check=True
    )
    server = Installed(**EMBEDDED)
    server.program = tmp_path / "venv/bin/goldsmith"
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with server:
        browser.open(re.search(r"http\S+/demo/\S+", server.log.read_text())[0])
        page = browser.open(f"{server.url}/projects/dime-novels/").read().decode()
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
        assert "Alpha <b>rose</b>" in page
        assert len(assets) > 5
        assert all(browser.open(server.url + asset).status == 200 for asset in assets)
