import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from django.db import OperationalError

from config import cli, variables

READERS = [variables.public_url, variables.redis_url, variables.database_url, variables.proxy]


def settings_with(expression, **environment):
    command = [sys.executable, "-c", f"from config.settings import *; print({expression})"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GOLDSMITH_URL", "labels.example.org"),
        ("GOLDSMITH_URL", "https://example.org/labels?x"),
        ("GOLDSMITH_URL", "https://example.org/my labels"),
        ("GOLDSMITH_URL", "https://example.org//labels"),
        ("GOLDSMITH_URL", "https://example.org/../labels"),
        ("REDIS_URL", "localhost:6379"),
        ("DATABASE_URL", "localhost/goldsmith"),
        ("DATABASE_URL", "postgresql://me:pass/word@localhost/goldsmith"),
        ("GOLDSMITH_PROXY", "caddy"),
        ("GOLDSMITH_API_RATE", "0"),
        ("GOLDSMITH_API_RATE", "many"),
    ],
)
def test_a_wrong_variable_is_named(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit, match=f"^{name} must be"):
        _ = [read() for read in READERS], variables.count(name, 1)


def test_only_the_path_of_the_address_keeps_its_capitals(monkeypatch):
    monkeypatch.setenv("GOLDSMITH_URL", "HTTPS://Example.org/Lab/gold-smith/")
    assert variables.public_url() == "https://example.org/Lab/gold-smith"


@pytest.mark.slow
def test_variables_are_read_as_they_were_meant(tmp_path):
    found = settings_with(
        "DATA_DIR, SECRET_KEY, API_REQUESTS_PER_MINUTE, SESSION_COOKIE_SECURE, ALLOWED_HOSTS[-1]",
        HOME=str(tmp_path),
        GOLDSMITH_DATA_DIR="~/my data",
        SECRET_KEY="$ecret",
        GOLDSMITH_API_RATE="",
        GOLDSMITH_URL="HTTPS://[2001:db8::1]:8443/",
    )
    assert found == f"{tmp_path}/my data $ecret 10000 True [2001:db8::1]"


@pytest.mark.slow
def test_a_data_folder_that_cannot_be_made_is_explained():
    assert settings_with("", GOLDSMITH_DATA_DIR=__file__).startswith(f"{__file__} can't be the data folder")


@pytest.fixture
def goldsmith(monkeypatch):
    """Runs the program, with a Django that does nothing but raise `error`."""

    def run(*words, error=None):
        def execute(words):
            if error:
                raise error

        monkeypatch.setattr(sys, "argv", ["goldsmith", *words])
        monkeypatch.setattr(cli, "execute_from_command_line", execute)
        cli.main()

    return run


@pytest.mark.parametrize(("option", "separate"), [("--demo", True), ("--dem", True), ("--port=1", False)])
def test_the_demo_stays_out_of_the_real_data_folder(goldsmith, option, separate, monkeypatch):
    monkeypatch.setenv("GOLDSMITH_DATA_DIR", "")
    goldsmith("serve", option)
    assert os.environ["GOLDSMITH_DATA_DIR"].endswith("goldsmith-demo") == separate


def test_the_version_is_goldsmiths(goldsmith, capsys):
    goldsmith("--version")
    assert capsys.readouterr().out.strip() == version("goldsmith")


def test_help_lists_goldsmiths_commands_alone(goldsmith, capsys):
    goldsmith("help")
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()[2:]]
    assert names == [
        "agreement",
        "backup",
        "export_project",
        "import_project",
        "password_link",
        "restore",
        "serve",
        "sign_in_link",
        "token",
        "worker",
    ]


def test_ctrl_c_and_a_database_that_is_down_end_without_a_traceback(goldsmith):
    with pytest.raises(SystemExit, match="130"):
        goldsmith("serve", error=KeyboardInterrupt())
    with pytest.raises(SystemExit, match="database can't be used: refused"):
        goldsmith("serve", error=OperationalError("refused"))
