import threading

import pytest

from tests.client import eventually, json_lines
from tests.model_server import FakeServer
from tests.processes import UsedServer

pytestmark = pytest.mark.slow


def test_a_killed_job_asks_again_only_about_the_requests_that_were_under_way():
    killed = threading.Event()

    def answer(asked):
        if asked.number >= 20:
            killed.wait(120)
        return {"q": "a"}

    with FakeServer(answer) as model, UsedServer() as server:
        lead = server.lead
        server.run("shell", "-c", "Account.objects.update(is_operator=True)")
        lead.create_project()
        lead.post("documents/import/", json_lines({"id": f"d{n}", "text": f"Text {n}"} for n in range(40)))
        lead.post("/api/v1/model-servers/", name="local", url=model.url, parallel=4)
        started = lead.start("runs/", model="llm", using={"server": "local", "model": "m"})
        eventually(lambda: len(model.asked) == 24)
        server.kill()
        killed.set()
        server.start()
        (run,) = lead.finish(*started)["runs"]
    assert (run["documents"], run["abstained"], len(model.asked)) == (40, 0, 44)
