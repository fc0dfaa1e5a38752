from typing import Any

from django.core.management.base import BaseCommand, CommandError

from annotation.errors import Refusal
from annotation.installation.upgrades import require_current, set_up_if_new


class InstallationCommand(BaseCommand):
    """A command that works on a new installation too, and prints refusals without a traceback."""

    requires_system_checks = []
    accepts_unmigrated_database = False

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if not self.accepts_unmigrated_database:
                set_up_if_new()
                require_current()
            return super().execute(*args, **options)
        except (OSError, Refusal) as error:
            raise CommandError(error) from None
