from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from uuid import uuid4

from annotation.accounts.queries import find_account
from annotation.lifecycle.services import discard_staged
from annotation.management.base import InstallationCommand
from annotation.web.api import validated
from evaluation.moving import services
from evaluation.moving.serializers import ImportChoicesSerializer

MOST_UNPACKED = 20 * 10**9


class Command(InstallationCommand):
    help = "Makes a project from the file of one, also while the server runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--lead", required=True, metavar="USERNAME", help="The account that gets it.")
        parser.add_argument("--slug", help="Its address. By default, the one in the file.")
        parser.add_argument(
            "--as-exporter", action="store_true", help="The lead made the file, and takes over that member."
        )

    def handle(self, *args: Any, file: Path, lead: str, **options: Any) -> None:
        given = {name: options[name] for name in ("slug", "as_exporter") if options[name]}
        choices = services.ImportChoices(**validated(ImportChoicesSerializer, given))
        account, token = find_account(lead), uuid4()
        services.check_slug(choices.slug)
        try:
            staged = services.stage_project(file, token, limit=MOST_UNPACKED, progress=lambda *_: None)
            member = services.publish_project(staged, account, choices, file.name)
        finally:
            discard_staged(token)
        self.stdout.write(f"Made the project {member.project.slug}, with {member.name} as its lead.")
