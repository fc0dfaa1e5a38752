"""`docker-compose.yml` as plain processes: two web servers and two workers that share no disk."""

import uuid
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
import yaml

from tests.client import Client
from tests.processes import PostgreSQL, Redis, Server, Worker

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


@pytest.fixture(scope="module")
def deployment():
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        environment = {
            "DATABASE_URL": postgres.url,
            "PGPASSWORD": "unused",
            "REDIS_URL": redis.url,
            "SECRET_KEY": uuid.uuid4().hex,
            "GOLDSMITH_URL": "http://labels.example.org",
            "GOLDSMITH_PROXY": COMPOSE["web"]["environment"]["GOLDSMITH_PROXY"],
            **{
                f"GOLDSMITH_OIDC_{name}": ""
                for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME", "SIGN_UP")
            },
            "GOLDSMITH_PASSWORDS": "",
            "GOLDSMITH_WEB_PROCESSES": "1",
            "GOLDSMITH_WORKER_THREADS": "",
            "GOLDSMITH_API_RATE": "",
            "GOLDSMITH_MAIL_URL": "",
            "GOLDSMITH_MAIL_FROM": "",
        }
        assert (
            environment.keys()
            == COMPOSE["web"]["environment"].keys()
            == COMPOSE["worker"]["environment"].keys()
        )
        assert (COMPOSE["web"]["command"][0], COMPOSE["worker"]["command"]) == ("serve", ["worker"])
        webs = [stack.enter_context(Server(**environment)) for _ in range(2)]
        workers = [stack.enter_context(Worker(**environment)) for _ in range(2)]
        yield SimpleNamespace(
            postgres=postgres, redis=redis, webs=webs, workers=workers, people=webs[0].clients("lea", "ana")
        )


@pytest.fixture
def people(deployment):
    """The lead and an annotator of a new project, each talking to another web server."""
    slug = uuid.uuid4().hex
    lead, ana = (
        Client(web.port, one.token, slug) for web, one in zip(deployment.webs, deployment.people, strict=True)
    )
    lead.create_project("ana")
    return lead, ana


@pytest.fixture
def database(deployment):
    with psycopg.connect(deployment.postgres.url, autocommit=True) as connection:
        yield connection
