from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from annotation.accounts.models import Account
from annotation.errors import Refusal
from annotation.installation.upgrades import upgrade


class InstallationCommand(BaseCommand):
    """A command that works on a new installation too, and prints refusals without a traceback."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if Account._meta.db_table not in connection.introspection.table_names():
                upgrade()
            return super().execute(*args, **options)
        except (OSError, Refusal) as error:
            raise CommandError(error) from None
