from datetime import timedelta

import pytest
from django.test import RequestFactory

from annotation.errors import Conflict, Invalid
from annotation.jobs.models import Job
from evaluation.reports.files import awaited
from evaluation.reports.typesetting import Printed, latex, markdown
from tests.cast import Cast
from tests.reports.test_freshness import Count, count

HOSTILE = Printed("50% of $x$", ["Name", "α"], [["[a]|b_c\n\\input{x}", "−0.5"]], "lr")


def fetch(cast, query="", **arguments):
    return awaited(RequestFactory().get(f"/?{query}"), cast.lead.member, count, **arguments)


def test_a_file_is_as_new_as_its_request_unless_stale_will_do(cast):
    assert fetch(cast, "stale=ok") == Count(0)
    cast.add_documents(1)
    assert (fetch(cast, "stale=ok"), fetch(cast)) == (Count(0), Count(1))


def test_a_refused_report_refuses_its_file(cast):
    with pytest.raises(Invalid, match=r"No\."):
        fetch(cast, refuse=True)


def test_a_file_does_not_wait_for_a_worker_that_is_not_there(db, monkeypatch):
    monkeypatch.setattr("annotation.jobs.models.PATIENCE", timedelta(0))
    monkeypatch.setattr(Job, "wait", lambda job, seconds: None)
    with pytest.raises(Conflict, match="no worker"):
        fetch(Cast())


def test_users_text_stays_text_when_typeset():
    assert markdown(HOSTILE).splitlines()[1:] == [
        "| :--- | ---: |",
        r"| \[a\]\|b\_c \\input{x} | −0.5 |",
        "",
        r"50% of \$x\$",
    ]
    lines = latex(HOSTILE).splitlines()
    assert r"{[}a{]}\textbar{}b\_c \textbackslash{}input\{x\} & $-$0.5 \\" in lines
    assert {r"Name & $\alpha$ \\", r"\caption{50\% of \$x\$}"} < set(lines)


def test_latex_shrinks_the_table_to_the_text_but_not_its_caption():
    shrunk = latex(HOSTILE).partition(r"\resizebox")[2].partition(r"\caption")[0]
    assert shrunk.startswith(r"{\ifdim\width>\linewidth")
    assert shrunk.endswith("\\end{tabular}}\n")
