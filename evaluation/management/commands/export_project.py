from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.accounts.queries import find_account
from annotation.errors import Invalid, quote
from annotation.installation.backups import draft_of
from annotation.management.base import InstallationCommand
from annotation.projects.models import Member
from annotation.projects.roles import Permission
from evaluation.moving import services


class Command(InstallationCommand):
    help = "Writes one project to a file, for another installation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path)
        parser.add_argument("--lead", required=True, metavar="USERNAME", help="In whose name it is logged.")

    def handle(self, *args: Any, slug: str, file: Path, lead: str, **options: Any) -> None:
        leads = Member.objects.allowed_to(Permission.MANAGE).filter(project__slug=slug)
        if (member := leads.filter(account=find_account(lead)).first()) is None:
            raise Invalid(f"There is no project {quote(slug)} with the lead {quote(lead)}.")
        if file.exists():
            raise Invalid(f"{file} exists. Name a new file.")
        if not file.parent.is_dir():
            raise Invalid(f"There is no folder {file.parent}.")
        with draft_of(file) as draft:
            services.export_project(member, draft, lambda *_: None)
            services.record_export(member)
        self.stdout.write(f"Wrote {slug} to {file}.")
