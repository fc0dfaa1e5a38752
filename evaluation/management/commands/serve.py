import os
import socket
import sys
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from annotation.accounts.models import Account, AccountLink
from annotation.accounts.services import issue_link
from annotation.installation.upgrades import upgrade
from annotation.management.base import InstallationCommand
from config import variables
from config.supervisor import GREETING
from evaluation.demo.install import install_demo


class Command(InstallationCommand):
    help = "Migrates, then runs the web server, and the worker too unless REDIS_URL is set."
    accepts_unmigrated_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="Serve the demo projects.")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        variables.proxy()  # A wrong one ends the program here, and not each web process in turn.
        with self.listen(host, port) as probe:  # Before anything is changed. Nobody is let in yet.
            address = probe.getsockname()[0]
        url = settings.PUBLIC_URL or self.default_url(host, address, port)
        if backup := upgrade():
            self.stdout.write(f"The database is upgraded. As it was before, it is in {backup}.")
        links = {}
        if demo:
            for role, account in install_demo(self.stdout.write).items():
                links[f"Sign in as the demo's {role}"] = issue_link(AccountLink.Purpose.DEMO, account)
        elif not Account.objects.exists():
            links["Make the first account"] = issue_link(AccountLink.Purpose.FIRST_ACCOUNT)
        lines = [f"Goldsmith is at {url}/ and keeps its files in {settings.DATA_DIR}. Ctrl-C stops it."]
        lines += [f"{purpose}:\n  {urljoin(url, path)}" for purpose, path in links.items()]
        os.environ[GREETING] = "\n\n".join(lines)
        self.stdout.flush()
        connection.close()
        listener = self.listen(host, port)
        listener.set_inheritable(True)
        os.execv(sys.executable, [sys.executable, "-P", "-m", "config.supervisor", str(listener.fileno())])

    def listen(self, host: str, port: int) -> socket.socket:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            return socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            advice = "Choose another with --port, or check --host"
            raise CommandError(f"Can't listen on port {port}: {error}. {advice}.") from None

    def default_url(self, host: str, address: str, port: int) -> str:
        if ip_address(address).is_unspecified:
            self.stderr.write(
                "Other machines are refused until GOLDSMITH_URL says the address that they use."
            )
            return f"http://localhost:{port}"
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        if host not in settings.ALLOWED_HOSTS:
            os.environ["GOLDSMITH_URL"] = url
        return url
