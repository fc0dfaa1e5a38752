"""A Redis that others use too, and one that speaks TLS."""

import os
import subprocess

import pytest
import redis
from celery import Celery

from tests.client import json_lines
from tests.processes import Goldsmith, Redis, UsedServer, Worker, free_port

pytestmark = pytest.mark.slow


def test_another_celery_application_keeps_its_messages_and_gets_none_of_ours():
    with Redis() as broker, UsedServer(REDIS_URL=broker.url) as server:
        keys = redis.Redis(port=broker.port, host="127.0.0.1")
        with Celery("other", broker=broker.url, set_as_current=False, fixups=[]) as other:
            other.send_task("theirs")
        theirs = {key: keys.dump(key) for key in keys.scan_iter()}
        lead = server.lead
        lead.create_project()

        started = lead.start("documents/import/", json_lines([{"id": 1, "text": "Text"}]))
        assert keys.llen("goldsmith:goldsmith") == 1
        with Worker(**server.environment):
            assert lead.finish(*started)["created"] == 1

        assert {
            key: keys.dump(key) for key in keys.scan_iter() if not key.startswith(b"goldsmith:")
        } == theirs
        assert keys.llen("celery") == 1


def test_rediss_checks_the_certificate_and_the_host_name(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*request, *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-key-file", key, "--tls-cert-file", certificate]

    def outcome(url):
        script = "from config.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"
        command = [*Goldsmith.program, "shell", "--no-imports", "-c", script]
        own = {"DJANGO_SETTINGS_MODULE": "config.settings", "GOLDSMITH_DATA_DIR": str(tmp_path)}
        done = subprocess.run(
            command, env=os.environ | own | {"REDIS_URL": url}, capture_output=True, text=True
        )
        return done.stderr if done.returncode else "connected"

    with Redis(*tls, "--tls-auth-clients", "no"):
        assert outcome(f"rediss://localhost:{port}?ssl_ca_certs={certificate}") == "connected"
        assert "CERTIFICATE_VERIFY_FAILED" in outcome(f"rediss://localhost:{port}")
        assert "mismatch" in outcome(f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}")
