import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from tests.whole.world import furnish, kind_of, walk


def page_kind(url):
    """All that isn't a page counts as one kind, so that the walk passes it by."""
    route = resolve(url.partition("?")[0].partition("#")[0]).route
    return "other" if route.startswith("api/") or "suffix" in route else kind_of(url)[0]


def query_counts(cast):
    counts = {}
    for person in (cast.lead, cast.ana):
        for url, *_ in walk(person.browser, person.url(""), page_kind):
            with CaptureQueriesContext(connection) as queries:  # The second visit finds its reports computed.
                person.browser.get(url)
            counts[person.account.username, page_kind(url)] = len(queries)
    return counts


@pytest.mark.slow
def test_no_page_needs_more_queries_for_more_data(make_cast):
    counts = []
    for size in (8, 16):
        cast = make_cast(slug=f"size-{size}")
        furnish(cast, size)
        counts.append(query_counts(cast))
        cast.project.members.update(removed_at=cast.project.created_at)
    small, large = counts
    assert len(small.keys() & large.keys()) > 50
    assert {
        page: (small[page], count) for page, count in large.items() if count > small.get(page, count)
    } == {}
