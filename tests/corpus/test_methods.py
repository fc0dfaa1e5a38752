"""What the methods paragraph says of the annotators."""

from tests.practice.conftest import GOLD, add_gold, open_practice, right, work


def by_number(key):
    return right(key) if key in GOLD else {"tone": "neg" if int(key[1:]) % 2 else "pos"}


def test_it_reports_practice_checks_and_agreement(cast):
    add_gold(cast, GOLD)
    cast.add_documents(60)
    open_practice(cast)
    work(cast.ana, 1), work(cast.ben, 1)
    cast.open_round(sample={"size": 20}, checks={"gold": [1], "share": 0.2})
    work(cast.ana, 2, by_number)
    early = cast.lead.get("corpus/")["methods"]
    assert "agreement is unknown" in early
    assert "hidden check" not in early

    work(cast.ben, 2, lambda key: {"tone": "pos"} if key[-1] in "15" else by_number(key))
    methods, alpha = cast.lead.get("corpus/")["methods"], cast.lead.get("rounds/2/agreement/")["alpha"]
    checks = sum(row["scored"] for row in cast.lead.get("rounds/2/quality/")["annotators"])
    assert "Of round 2’s 2 annotators, 2 did a practice on gold documents" in methods
    assert f"also answered {checks} hidden checks" in methods
    assert f"Krippendorff’s alpha was {alpha['value']:.2f} (" in methods
    assert (
        f"CI {alpha['low']:.2f} to {alpha['high']:.2f}) among 2 annotators, over the 20 documents" in methods
    )
    assert "leaves out the checks" not in methods
    cast.lead.post("rounds/2/annotators/ben/void/", reason="Careless.")
    cast.lead.post("rounds/2/close/")
    assert "leaves out the checks" in cast.lead.get("corpus/")["methods"]


def test_downloads_name_the_period_and_give_the_difference(cast):
    cast.add_documents(20, lambda key: {"date": f"200{int(key[1:]) // 10}-03-04"})
    cast.open_round(["ana"], 1, sample={"size": 20})
    work(cast.ana, 1, by_number)
    query = "?field=date&period=year&group=2001&against=2000"
    text = cast.lead.download(f"corpus/methods.txt{query}").decode()
    assert "grouped by “date”. Each year was" in text
    assert "for “2001” than for “2000”" in text
    assert b"| Year " in cast.lead.download(f"corpus/groups.md{query}")
