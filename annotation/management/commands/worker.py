from argparse import SUPPRESS, ArgumentParser
from typing import Any

from celery.signals import worker_ready
from django.core.management.base import BaseCommand

from annotation.jobs import sweep
from config.celery import app
from config.supervisor import end_with_parent


class Command(BaseCommand):
    help = "Runs a Celery worker."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, supervised: bool, **options: Any) -> None:
        if supervised:
            end_with_parent()
        worker_ready.connect(lambda **_: sweep.start(), weak=False)
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", *alone])
