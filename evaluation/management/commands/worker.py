import os
import socket
import sys
import time
import warnings
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from django.urls import reverse

from annotation.documents.index import create_postgresql_index, fill_index
from annotation.errors import Refusal
from annotation.installation.upgrades import is_current
from annotation.jobs import sweep
from annotation.jobs.attempts import DATABASE_OUTAGES
from annotation.jobs.models import Worker
from annotation.jobs.pausing import give_way
from annotation.lifecycle.services import discard_abandoned
from annotation.lifecycle.tasks import finish_deletions
from annotation.mail.services import delete_expired_mail
from annotation.mail.sweep import send_due
from config.celery import app
from config.supervisor import exit_with_parent
from evaluation.quality.sweep import watch_rounds
from evaluation.reports.tasks import sweep_reports
from evaluation.runs.rescoring import rescore_outdated
from evaluation.stats import pauses

HOURLY = (
    sweep.delete_expired,
    delete_expired_mail,
    sweep_reports,
    rescore_outdated,
    discard_abandoned,
    finish_deletions,
    create_postgresql_index,
)
"""What a worker runs when it starts, and every hour."""


class Command(BaseCommand):
    help = "Runs a Celery worker."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)
        parser.add_argument(
            "--check", action="store_true", help="Only ask whether one is alive on this machine."
        )

    def handle(self, *args: Any, supervised: bool, check: bool, **options: Any) -> None:
        if check:
            if not Worker.objects.alive().filter(host=socket.gethostname()).exists():
                raise CommandError("No worker on this machine has been heard from lately.")
            return
        if supervised:
            exit_with_parent()
        else:
            self.wait_for_upgrade()
        reverse("home")  # Loads every stage now, and not inside the first job's transaction.
        pauses.handlers.append(give_way)
        sys.setswitchinterval(0.001)  # After each query, a job waits this long for each thread that computes.
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # They are slow, and tell an operator nothing.
        warnings.filterwarnings("ignore", category=SecurityWarning)  # It advises an option that we lack.
        often = [fill_index, *([send_due, watch_rounds] if settings.MAIL_SERVER else [])]
        worker_ready.connect(lambda **_: sweep.start(HOURLY, often=often), weak=False)
        app.worker_main(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])

    def wait_for_upgrade(self) -> None:
        """Waits until the database is migrated, since jobs would fail on another version's tables."""
        while True:
            try:
                if is_current():
                    return
                self.stderr.write("Waiting for `goldsmith serve` to migrate the database.")
            except DATABASE_OUTAGES as error:
                self.stderr.write(f"Waiting for the database: {error}")
            except Refusal as refusal:
                raise CommandError(refusal) from None
            finally:
                connection.close()
            time.sleep(2)
