"""The `goldsmith` command, which is `manage.py` by another name."""

import os
import sys

from django.core.management import execute_from_command_line
from platformdirs import user_data_dir

from config.tuning import tune_process


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    tune_process()
    # Settings are read before a command sees its options, so the demo's own folder is chosen here.
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        os.environ.setdefault("GOLDSMITH_DATA_DIR", user_data_dir("goldsmith-demo", appauthor=False))
    execute_from_command_line(["goldsmith", *sys.argv[1:]])
