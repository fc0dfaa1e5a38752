from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection

from annotation.errors import Conflict
from annotation.installation.backups import write_backup
from annotation.installation.upgrades import has_accounts
from annotation.management.base import InstallationCommand


class Command(InstallationCommand):
    help = "Writes the whole installation to a file, also while it runs."
    accepts_unmigrated_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not has_accounts():  # Most likely, the variables of the real one aren't set.
            raise Conflict(f"There is nothing in {connection.settings_dict['NAME']} to back up.")
        write_backup(file)
        self.stdout.write(f"Backed up to {file}.")
