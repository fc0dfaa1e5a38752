"""The `goldsmith` command, which is `manage.py` by another name."""

import os
import sys

from django.core.management import execute_from_command_line
from platformdirs import user_data_dir


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    # Our matrices are small, and threads that wait for more of them spin on cores that the web server needs.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Settings are read before a command sees its options, so the demo's own folder is chosen here.
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        os.environ.setdefault("GOLDSMITH_DATA_DIR", user_data_dir("goldsmith-demo", appauthor=False))
    execute_from_command_line(["goldsmith", *sys.argv[1:]])
