"""doccano on its default storage, doing what its own pages do for the same work.

Install it apart from Goldsmith:

    python3.11 -m venv DIR
    DIR/bin/pip install doccano==1.8.4 marshmallow==3.26.2 setuptools==79.0.1 numpy==1.26.4
"""

import os
import secrets
import subprocess
from itertools import count

from tests.processes import Client, Program, eventually, multipart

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
        client = self.client()
        kind = {"project_type": "DocumentClassification", "resourcetype": "TextClassificationProject"}
        project = client.post(
            "/v1/projects", name="Study", description="Study", single_class_classification=True, **kind
        )
        self.project = f"/v1/projects/{project['id']}"
        self.categories = [client.post(f"{self.project}/category-types", text=key)["id"] for key in "abc"]

    def client(self):
        client = Client(self.port)
        client.headers["Authorization"] = f"Token {self.token}"
        return client

    def import_documents(self, file):
        client = self.client()
        status, upload = client.send("POST", "/v1/fp/process/", *multipart({}, "filepond", file))
        assert status == 200, upload
        started = client.post(
            f"{self.project}/upload",
            uploadIds=[upload.decode()],
            format="JSONL",
            task="DocumentClassification",
        )
        task = eventually(
            lambda: (task := client.get(f"/v1/tasks/status/{started['task_id']}"))["ready"] and task, 900
        )
        assert not task["error"], task

    def labeller(self, first):
        """A function that saves a label and gets the next document, from the one at offset `first` on."""
        client, offsets = self.client(), count(first)

        def following():
            return client.get(f"{self.project}/examples?limit=1&offset={next(offsets)}")["results"][0]

        example = following()

        def cycle():
            client.post(f"{self.project}/examples/{example['id']}/categories", label=self.categories[0])
            client.post(f"{self.project}/examples/{example['id']}/states")
            example.update(following())

        return cycle
