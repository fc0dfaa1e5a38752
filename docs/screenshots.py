"""Takes the manual's pictures from a fresh demo. Run with `make screenshots`; needs Chromium."""

from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.processes import EMBEDDED, Server, find_chromium

FOLDER = Path(__file__).with_name("images")
LEAD, ANNOTATOR = range(2)
PICTURES = {
    "overview": (LEAD, "", 1000),
    "open-a-round": (LEAD, "rounds/new/", 800),
    "desk": (ANNOTATOR, "work/5/", 720),
    "agreement": (LEAD, "rounds/1/agreement/", 1000),
    "change": (LEAD, "rounds/2/agreement/changes/?against=1", 1000),
    "build-gold": (LEAD, "gold/new/", 900),
    "leaderboard": (LEAD, "models/", 1000),
    "corpus": (LEAD, "../town-letters/corpus/?field=year", 1435),
}


def main():
    FOLDER.mkdir(exist_ok=True)
    with Server("--demo", **EMBEDDED) as server, sync_playwright() as playwright:
        links = server.links()
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        for name, (visitor, path, height) in PICTURES.items():
            page.set_viewport_size({"width": 1200, "height": height})
            page.goto(links[visitor])
            page.goto(f"{server.url}/projects/dime-novels/{path}")
            expect(page.locator(".card > progress:first-child")).to_have_count(0, timeout=60_000)
            page.wait_for_load_state("networkidle")
            page.screenshot(path=FOLDER / f"{name}.png")
            Image.open(FOLDER / f"{name}.png").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(
                FOLDER / f"{name}.png", optimize=True
            )


if __name__ == "__main__":
    main()
