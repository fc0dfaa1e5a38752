"""A round: its people, its labels and what they show."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Self

import pandas as pd

from goldsmith_client.crowd import CrowdLink
from goldsmith_client.frames import report_frame, with_times
from goldsmith_client.records import Record
from goldsmith_client.reports import Agreement, Ranking
from goldsmith_client.resources import Numbered
from goldsmith_client.uploads import Data
from goldsmith_client.values import Number, segment


class Round(Numbered):
    """Documents, annotators and an overlap, on one revision of the guideline."""

    _route = "rounds/{}/"

    number: int
    name: str
    state: str
    """`open` or `closed`."""
    revision: int
    documents: int
    annotators: list[str]
    overlap: int | None
    cap: int | None
    practice: dict[str, Any] | None
    requires: int | None
    checks: dict[str, Any] | None

    def update(self, **changes: Any) -> Self:
        """Changes its `name` or `cap`."""
        return self._updated(self.api.patch("", **changes))

    def close(self) -> Self:
        """Ends the labelling."""
        return self._updated(self.api.post("close/"))

    def reopen(self) -> Self:
        """Lets the labelling go on."""
        return self._updated(self.api.post("reopen/"))

    def delete(self) -> None:
        """Deletes it with its labels, unless gold or a decision rests on it."""
        self.api.delete("")

    def add_annotator(self, name: str) -> Self:
        """Lets another member label in it."""
        return self._updated(self.api.post("annotators/", annotator=name))

    def remove_annotator(self, name: str) -> Self:
        """Takes someone out. Their labels stay, and the rest of their share goes to the others."""
        self.api.delete(f"annotators/{segment(name)}/")
        return self.refresh()

    def progress(self) -> pd.DataFrame:
        """A row for each annotator. `attrs` has the round's `labels`, and how many are `wanted`."""
        return report_frame(self.api.get("progress/"), "annotators", "annotator", "labels", "remaining")

    def invite_crowd(
        self,
        *,
        consent: str,
        most_participants: int,
        documents_each: int,
        completion_code: str | None = None,
        completion_url: str | None = None,
        failed_practice_code: str | None = None,
        failed_practice_url: str | None = None,
        no_work_code: str | None = None,
        no_work_url: str | None = None,
    ) -> CrowdLink:
        """Makes the round's link. `consent` is Markdown. Each ending can have a code, an address or both."""
        made = self.api.post(
            "crowd/",
            consent=consent,
            most_participants=most_participants,
            documents_each=documents_each,
            completion_code=completion_code,
            completion_url=completion_url,
            failed_practice_code=failed_practice_code,
            failed_practice_url=failed_practice_url,
            no_work_code=no_work_code,
            no_work_url=no_work_url,
        )
        self.refresh()
        return CrowdLink(self.api, made)

    def crowd_link(self) -> CrowdLink:
        """The link that `invite_crowd` made."""
        return CrowdLink(self.api, self.api.get("crowd/"))

    def labels(self, *, layout: str = "long", comments: bool = False, history: bool = False) -> pd.DataFrame:
        """A row for each label, with a column for each question. With `layout="wide"`, one for each document.

        `comments` adds `unsure`, `comment` and `seconds`. `history` adds the labels that don't count, such
        as replaced and void ones and those on gold, with their `state`.
        """
        frame = self.api.table("labels", layout=layout, comments=comments, history=history)
        return with_times(frame, ["saved_at"] if history else [])

    def add_labels(self, data: Data, **options: Any) -> Record:
        """Adds labels to an imported round. Where they differ, set `labels` to `keep` or `replace`."""
        result = self._parent.upload("rounds/import/", data, round=self, options=options)
        self.refresh()
        return Record(result)

    def send_back(self, document: str, annotator: str, comment: str) -> Record:
        """Asks an annotator to look at a label again."""
        return Record(
            self.api.post("labels/send-back/", document=document, annotator=annotator, comment=comment)
        )

    def quality(self) -> pd.DataFrame:
        """A row for each annotator: their `score` on practice or checks, if they `passed`, and `alerts`."""
        return report_frame(self.api.get("quality/"), "annotators", "annotator", "score", "passed", "alerts")

    def dismiss_alert(self, annotator: str, alert: Mapping[str, Any]) -> None:
        """Takes one of their `alerts` in `quality()` off the overview, until later labels add to it."""
        self.api.post(
            "quality/dismissals/", annotator=annotator, kind=alert["kind"], last_seen_at=alert["last_seen_at"]
        )

    def void(
        self, annotator: str, *, reason: str, since: datetime | str | None = None, take_out: bool = False
    ) -> Record:
        """Sets aside someone's labels, or those `since` a time. `take_out` ends their work in the round."""
        voiding = self.api.post(
            f"annotators/{segment(annotator)}/void/", reason=reason, since=since, take_out=take_out
        )
        return Record(voiding)

    def unvoid(self, annotator: str) -> None:
        """Lets someone's void labels count again."""
        self.api.delete(f"annotators/{segment(annotator)}/void/")

    def agreement(
        self,
        question: str | None = None,
        *,
        annotators: Iterable[str] | None = None,
        pooled_with: Iterable[Number] | Number | None = None,
        against: Number | None = None,
        level: int | None = None,
        labels: str | None = None,
        run: Number | None = None,
    ) -> Agreement:
        """The agreement on one question, overall, by pair and by category.

        `against` tests the change since another round, `level=1` is the top of a tree of categories, `labels`
        is `blind`, `assisted` or `all`, and `run` sets a model beside the annotators.
        """
        report = self.api.get(
            "agreement/",
            question=question,
            annotators=annotators,
            against=against,
            level=level,
            labels=labels,
            run=run,
            **{"with": pooled_with},
        )
        return Agreement(report)

    def agreement_by_question(self, *, against: Number | None = None) -> pd.DataFrame:
        """A row for each question, with its main figure as `agreement`."""
        return self.api.table("agreement/questions", against=against)

    def agreement_by_annotator(self, question: str | None = None) -> pd.DataFrame:
        """A row for each annotator: how they agree `with_others`, and how the others do `without` them."""
        return report_frame(
            self.api.get("agreement/annotators/", question=question), "annotators", "annotator"
        )

    def agreement_by_field(self, field: str, question: str | None = None) -> pd.DataFrame:
        """A row for each value of a metadata field, worst first."""
        report = self.api.get("agreement/breakdown/", field=field, question=question)
        return report_frame(report, "groups", "value", "documents")

    def disagreements(self, question: str | None = None, **filters: Any) -> pd.DataFrame:
        """A row for each label on a disputed document. `filters` are such as `annotator` or `category`."""
        return self.api.table("disagreements", question=question, **filters)

    def ranking(
        self,
        question: str | None = None,
        *,
        cluster_by: str | None = None,
        annotators: Iterable[str] | None = None,
        pooled_with: Iterable[Number] | Number | None = None,
    ) -> Ranking:
        """The systems' ratings from preferences. Intervals resample prompts, or what `cluster_by` names."""
        report = self.api.get(
            "ranking/",
            question=question,
            cluster_by=cluster_by,
            annotators=annotators,
            **{"with": pooled_with},
        )
        return Ranking(report)
