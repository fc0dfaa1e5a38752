from playwright.sync_api import expect

from tests.client import PATIENCE
from tests.processes import EMBEDDED, Server

PASSWORD = "plum-orchard-77"
ANSWERS = {  # The keys that the two annotators press.
    "He drew and fired.": "11",
    "She struck him down.": "11",
    "The tea went cold.": "22",
    "Rain fell all night.": "22",
    "The barn burned.": "12",
}


def csv_file(name, header, rows):
    return {"name": name, "mimeType": "text/csv", "buffer": "\n".join([header, *rows]).encode()}


def click(page, name):
    page.get_by_role("main").locator("a, button").filter(has_text=name, visible=True).first.click()


def go(page, section):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=section).click()


def test_from_an_empty_installation_to_a_scored_model(chromium):
    def newcomer(link, username, button):
        page = chromium.new_page()
        page.set_default_timeout(PATIENCE * 250)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(link)
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(PASSWORD)
        click(page, button)
        return page

    errors = []
    with Server(**EMBEDDED) as server:
        lead = newcomer(server.links()[0], "lea", "Make the account")
        click(lead, "New project")
        lead.get_by_label("Project name").fill("Violence")
        lead.get_by_label("Name of category 1").focus()
        lead.keyboard.type("Violent\nCalm")
        lead.get_by_label("Text", exact=True).fill("Is anyone hurt?")
        click(lead, "Create the project")

        click(lead, "Import documents")
        rows = [f"{number},{text}" for number, text in enumerate(ANSWERS)]
        lead.get_by_label("Drop files here").set_input_files(csv_file("texts.csv", "id,text", rows))
        lead.get_by_role("button", name="Import", exact=True).click()
        expect(lead.get_by_text("Imported 5 new documents")).to_be_visible()

        annotators = []
        for name in ("ana", "ben"):
            go(lead, "Members")
            click(lead, "Make the links")
            annotators.append(
                newcomer(lead.locator(".copyable code").inner_text(), name, "Make an account and join")
            )

        go(lead, "Overview")
        click(lead, "Open a first round")
        expect(lead.get_by_text("Shared by any two")).to_be_visible()
        click(lead, "Open the round")
        expect(lead.get_by_text("0 of 10 labels are in")).to_be_visible()

        for position, page in enumerate(annotators):
            page.reload()
            click(page, "Start labelling")
            expect(page.get_by_text("Is anyone hurt?")).to_be_visible()
            text = ""
            for _ in ANSWERS:
                expect(page.locator("#text")).not_to_have_text(text)
                text = page.locator("#text").inner_text()
                page.keyboard.press(ANSWERS[text][position])
            expect(page.get_by_role("link", name="Back to my work")).to_be_visible()
            expect(page.locator("#state")).to_contain_text("Saved")

        lead.reload()
        click(lead, "Close the round")
        # Of 10 labels, 5 are of each category and 2 are in dispute: alpha is 1 − (9·2)/(2·5·5).
        expect(lead.get_by_text("0.640").first).to_be_visible()

        go(lead, "Overview")
        click(lead, "Decide 1 dispute")
        click(lead, "Start deciding")
        expect(lead.locator("#case .widget")).to_be_visible()
        lead.keyboard.press("2")
        click(lead, "Build gold")
        lead.locator("button[value=expert]").click()
        expect(lead.get_by_role("heading", level=1)).to_contain_text("ersion 1")

        go(lead, "Models")
        click(lead, "New run")
        lead.get_by_label("Model", exact=True).fill("always calm")
        lead.get_by_label("Predictions").set_input_files(
            csv_file("calm.csv", "id,label", [f"{n},Calm" for n in range(5)])
        )
        click(lead, "Upload and score")
        expect(lead.get_by_text("0.600").first).to_be_visible()

        go(lead, "Overview")
        expect(lead.get_by_role("link", name="always calm")).to_be_visible()
        for page in (lead, *annotators):
            page.close()
    assert errors == []
