from argparse import ArgumentParser
from typing import Any

from annotation.accounts.models import AccountLink
from annotation.accounts.queries import find_account
from annotation.accounts.services import issue_link
from annotation.management.base import InstallationCommand
from annotation.web.addresses import absolute_url


class Command(InstallationCommand):
    help = "Prints a link with which someone sets a new password. It works once, within a day."
    purpose = AccountLink.Purpose.PASSWORD

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        path = issue_link(self.purpose, find_account(username))
        self.stdout.write(absolute_url(path))
