"""doccano on its default storage, doing what its own pages do for the same work.

Install it apart from Goldsmith:

    python3.11 -m venv DIR
    DIR/bin/pip install doccano==1.8.4 marshmallow==3.26.2 setuptools==79.0.1 numpy==1.26.4
"""

import os
import secrets
import subprocess
from itertools import count

from tests.client import Client, eventually, multipart
from tests.processes import Program

WEB_PROCESSES = "5"  # Its own default on two cores.


class Doccano(Program):
    def __init__(self, environment):
        super().__init__()
        self.programs = environment.resolve() / "bin"
        self.backend = next(environment.resolve().glob("lib/*/site-packages/backend"))

    def start(self):
        variables = os.environ | {
            "DATABASE_URL": f"sqlite:///{self.folder}/db.sqlite3",
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DOCCANO_HOME": str(self.folder),
            "MEDIA_ROOT": str(self.folder / "media"),
            "PYTHONPATH": "",  # It has a package named `config` too.
            "SECRET_KEY": secrets.token_hex(),
            "STANDALONE": "True",
        }
        options = {"env": variables, "cwd": self.folder}
        doccano, password = self.programs / "doccano", secrets.token_hex()
        for words in (["init"], ["createuser", "--username", "lead", "--password", password]):
            subprocess.run([doccano, *words], check=True, capture_output=True, **options)
        # Its `webserver` command would listen on every interface.
        web = [
            self.programs / "gunicorn",
            "--bind",
            f"127.0.0.1:{self.port}",
            "--workers",
            WEB_PROCESSES,
            "--preload",
            "--chdir",
            self.backend,
            "config.wsgi",
        ]
        self.spawn("sh", "-c", '"$0" task & exec "$@"', doccano, *web, **options)

        self.token = Client(self.port).post("/v1/auth/login/", username="lead", password=password)["key"]

    def client(self):
        client = Client(self.port)
        client.headers["Authorization"] = f"Token {self.token}"
        return client

    def new_project(self):
        """Its address. It has the categories a, b and c."""
        client = self.client()
        kind = {"project_type": "DocumentClassification", "resourcetype": "TextClassificationProject"}
        made = client.post(
            "/v1/projects", name="Study", description="Study", single_class_classification=True, **kind
        )
        project = f"/v1/projects/{made['id']}"
        for key in "abc":
            client.post(f"{project}/category-types", text=key)
        return project

    def finish(self, started):
        client, address = self.client(), f"/v1/tasks/status/{started['task_id']}"
        task = eventually(lambda: (task := client.get(address))["ready"] and task, 900)
        assert not task["error"], task

    def upload(self, project, file):
        client = self.client()
        status, upload = client.send("POST", "/v1/fp/process/", *multipart({}, "filepond", file))
        assert status == 200, upload
        options = {"uploadIds": [upload.decode()], "format": "JSONL", "task": "DocumentClassification"}
        self.finish(client.post(f"{project}/upload", **options))

    def export(self, project):
        client = self.client()
        started = client.post(f"{project}/download", format="JSONL", exportApproved=False)
        self.finish(started)
        assert client.send("GET", f"{project}/download?taskId={started['task_id']}")[0] == 200

    def labeller(self, project, first):
        """A function that saves a label and gets the next document, from the one at offset `first` on."""
        client, offsets = self.client(), count(first)
        category = client.get(f"{project}/category-types")[0]["id"]

        def following():
            return client.get(f"{project}/examples?limit=1&offset={next(offsets)}")["results"][0]

        example = following()

        def cycle():
            client.post(f"{project}/examples/{example['id']}/categories", label=category)
            client.post(f"{project}/examples/{example['id']}/states")
            example.update(following())

        return cycle
