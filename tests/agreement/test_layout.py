"""The pages of agreement in a browser, at the narrowest width."""

import random

from tests.agreement.conftest import VALUES
from tests.cast import ALL_TYPES
from tests.live import assert_accessible

LONG = "Donaudampfschifffahrtsgesellschaftskapitän"
PAGES = [
    "",
    "rounds/2/agreement/",
    "rounds/2/agreement/pairs/?question=stars",
    f"rounds/2/agreement/pair/?a=ana&b={LONG}",
    f"rounds/2/agreement/breakdown/?field={LONG}",
    "rounds/2/agreement/changes/?against=1",
    "rounds/2/annotators/",
    "rounds/2/disagreements/",
]


def test_no_page_is_wider_than_a_phone(visit, make_cast):
    cast, rng = make_cast(ALL_TYPES), random.Random(0)
    cast.add_documents(40, lambda key: {LONG: LONG + key[-1]})
    for team in ({"ana": 0.7, "ben": 0.7, LONG: 0, "gone": 0}, {"ana": 1, "ben": 0.95, LONG: 0.2}):
        cast.add_labels(
            {
                f"d{n}": {
                    who: {
                        k: v[n % len(v)] if rng.random() < care else rng.choice(v) for k, v in VALUES.items()
                    }
                    for who, care in team.items()
                }
                for n in range(40)
            }
        )
    page = visit(cast.lead, "", viewport={"width": 320, "height": 640})
    for path in PAGES:
        page.goto(cast.lead.url(path))
        page.locator(".finding").first.wait_for(timeout=120_000)
        page.wait_for_function("() => [...document.images].every(image => image.complete)")
        assert_accessible(page)
        page.locator("main details:not(.menu)").evaluate_all("all => all.forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path

    page.set_viewport_size({"width": 900, "height": 640})
    navigation = page.get_by_role("navigation", name="Project")
    assert navigation.evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth")
