import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from tests.cast import Cast
from tests.wizard import Wizard


def dispute(cast, size):
    table = {f"d{n}": {"ana": "pos", "ben": "neg", "cy": ("pos", "neu")[n % 2]} for n in range(size)}
    cast.add_labels(table)


def test_the_form_previews_the_strategies_and_builds_what_it_showed(cast):
    assert "No round has asked this yet" in cast.lead.page("gold/new/")
    dispute(cast, 4)
    page = cast.lead.page("gold/new/")
    assert "gold for 2 of 4 documents" in page
    assert "Discarding leaves the easy documents" in page
    assert "Choose at least one round" in cast.lead.page("gold/new/?chosen=1")
    page = cast.lead.submit("gold/new/", rounds=1, leave_out="ben", min_percent=60, strategy="dawid_skene")
    version = cast.project.gold_versions.get()
    assert (version.recipe.leave_out, version.recipe.min_share) == (["ben"], 0.6)
    assert version.fingerprint in page
    assert "Reliability of the annotators" in page

    cast.expert.post("adjudications/", document="d1", value="neg")
    assert "gold/1/build-again/" in cast.lead.page("gold/1/")
    assert "Gold version 2 is ready" in cast.lead.submit("gold/1/build-again/")
    assert cast.project.gold_versions.last().recipe == version.recipe
    assert "been decided since" not in cast.lead.page("gold/1/")


def test_gold_is_imported_and_split_through_the_pages(cast):
    wizard = Wizard(
        cast.lead, "gold/import/", "Satz;Urteil\nSüß;gut\nBitter;neg\nSauer;neg\n".encode("cp1252")
    )
    wizard.change(encoding="cp1252")
    assert "1 value to match" in wizard.change(role_0="text", role_1="answer:tone")
    (unmatched,) = (row for row in wizard.response.context["form"].cards[0].rows if row.seen.value == "gut")
    assert "Ready to import" in wizard.change(**{unmatched.meaning.name: "is:pos"})
    assert "It has 3 documents" in wizard.confirm()
    assert cast.lead.rows("gold/1/items.jsonl")[0].items() >= {"text": "Süß", "label": "pos"}.items()
    design = {"gold": 1, "kind": "holdout", "dev": 0, "k": 5, "seed": 1, "sealed": "on", "test_budget": 2}
    assert "leave something for training" in cast.lead.submit("splits/new/", test=100, **design)
    page = cast.lead.submit("splits/new/", test=30, **design)
    assert "2 test runs each" in page
    assert "has no" in page

    for path in ("gold/1/", "splits/1/"):
        assert "Distribution of answers" in cast.expert.page(path)
        assert not any(
            word in cast.modeller.page(path) for word in ("Distribution of answers", "has no", "Fingerprint")
        )
    assert not cast.modeller.account.jobs.exists()
    assert "lifted the seal" in cast.lead.submit("splits/1/")


def test_items_and_differences_are_hidden_from_someone_who_has_yet_to_label_them(cast):
    dispute(cast, 2)
    for strategy in ("discard", "majority"):
        cast.lead.post("gold/", rounds=[1], strategy=strategy)
    cast.open_round(["eve"], 1)
    for path in ("gold/2/items/", "gold/2/changes/?against=1"):
        assert "<bdi>pos</bdi>" in cast.lead.page(path)
        assert "<bdi>pos</bdi>" not in cast.expert.page(path, expect=403)


PAGES = [
    "gold/",
    "gold/2/items/",
    "gold/2/changes/?against=1",
    "adjudication/",
    "adjudication/decisions/",
    "splits/",
]


@pytest.mark.long
def test_pages_take_as_many_queries_for_much_as_for_little(make_cast):
    def queries(size):
        cast = make_cast(slug=f"study-{size}")
        dispute(cast, 6 * size)
        for n in range(size):
            cast.expert.post("adjudications/", document=f"d{n}", value="pos")
            for strategy in ("discard", "majority"):
                cast.lead.post("gold/", rounds=[1], strategy=strategy)
            cast.lead.post("splits/", gold=2, kind="kfold", k=2)
        for path in PAGES:
            cast.lead.page(path)
            with CaptureQueriesContext(connection) as captured:
                cast.lead.page(path)
            yield path, len(captured)

    assert dict(queries(1)) == dict(queries(3))


def test_the_preview_follows_the_options_and_builds_with_them(visit):
    cast = Cast()
    dispute(cast, 4)
    page = visit(cast.lead, "gold/new/")
    expect(page.locator(".finding")).to_contain_text("gold for 2 of 4")
    page.get_by_text("More options").click()
    page.get_by_label("cy", exact=True).check()
    page.get_by_label("ben", exact=True).check()
    expect(page.locator(".finding")).to_contain_text("gold for 4 of 4")
    page.get_by_role("button", name="Build by Majority").click()
    expect(page.locator(".finding")).to_contain_text("It has 4 documents")


def build_form_with_a_stalled_preview(visit, cast):
    dispute(cast, 4)
    page = visit(cast.lead, "gold/new/")
    expect(page.locator(".finding")).to_contain_text("gold for 2 of 4")
    page.route("**/gold/new/?*chosen=1*", lambda route: None)
    page.get_by_text("More options").click()
    return page


def test_gold_is_built_with_the_options_shown_before_their_preview_returns(visit):
    cast = Cast()
    page = build_form_with_a_stalled_preview(visit, cast)
    page.get_by_label("ben", exact=True).check()
    page.get_by_label("Labels that a document needs").fill("2")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Build by Dawid").dblclick()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Gold version 1")
    recipe = cast.project.gold_versions.get().recipe
    assert (recipe.strategy, recipe.leave_out, recipe.min_labels) == ("dawid_skene", ["ben"], 2)


def test_an_invalid_option_builds_nothing_before_its_preview_returns(visit):
    cast = Cast()
    page = build_form_with_a_stalled_preview(visit, cast)
    share, build = (
        page.get_by_label("Smallest winning share"),
        page.get_by_role("button", name="Build by Majority"),
    )
    share.fill("150")
    page.get_by_text("More options").click()
    build.click()
    expect(share).to_be_focused()
    share.fill("60")
    page.get_by_label("Round 1").uncheck()
    build.click()
    expect(page.get_by_role("alert")).to_contain_text("Choose at least one round")
    expect(share).to_have_value("60")
    assert not cast.project.gold_versions.exists()
