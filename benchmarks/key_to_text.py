"""Times the desk in Chromium, from a key going down to the frame with the next text, under network delay.

Run with `python -m benchmarks.key_to_text [DOCUMENTS]`. A key is pressed every half second.
"""

import statistics
import sys

from playwright.sync_api import expect, sync_playwright

from tests.client import PATIENCE, json_lines
from tests.processes import EMBEDDED, Server, find_chromium

DELAY_MS, PAUSE_MS = 300, 500
TEXT = "The stranger rode in at dusk, and nobody spoke. " * 8
SIGN_IN_LINK = (
    "from annotation.accounts.services import issue_link;"
    "print(issue_link(AccountLink.Purpose.DEMO, Account.objects.get(username='ana')))"
)
# A task that is queued in an animation frame runs once that frame has been painted.
TIMER = """() => {
  let pressed;
  window.times = [];
  addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), true);
  const painted = () => times.push(performance.now() - pressed);
  const changed = new MutationObserver(() => requestAnimationFrame(() => setTimeout(painted)));
  changed.observe(document.getElementById("text"), { childList: true });
}"""


def label(page, count):
    """The milliseconds that each key took, and the requests that were made meanwhile."""
    expect(page.locator("#text")).not_to_be_empty()
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": DELAY_MS, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions)
    requests = []
    page.on("requestfinished", lambda request: requests.append(request))
    page.evaluate(TIMER)
    for pressed in range(1, count + 1):
        page.keyboard.press("1")
        page.wait_for_timeout(PAUSE_MS)
        while page.evaluate("times.length") < pressed:
            page.wait_for_timeout(PAUSE_MS)
    expect(page.locator("#state")).to_have_text("Saved")
    return page.evaluate("times"), requests


def main(count):
    expect.set_options(timeout=PATIENCE * 1000)
    with Server(**EMBEDDED) as server, sync_playwright() as playwright:
        lead, _ = server.clients("lead", "ana")
        lead.create_project("ana")
        lead.post("documents/import/", json_lines({"id": n, "text": f"{n} {TEXT}"} for n in range(2 * count)))
        lead.post("rounds/", annotators=["ana"], overlap=1)
        page = playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu"]).new_page()
        page.goto(server.url + server.run("shell", "-c", SIGN_IN_LINK))
        page.goto(f"{server.url}/projects/{lead.project}/work/1/")
        times, requests = label(page, count)
        assert len(lead.rows("rounds/1/labels.jsonl")) == count
        trips = [request.timing["responseEnd"] for request in requests if request.method == "POST"]
    print(f"{count} labels, {len(requests)} requests, a save's median {statistics.median(trips):.0f} ms")
    median, high = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"Key to text: median {median:.0f} ms, 95th percentile {high:.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
