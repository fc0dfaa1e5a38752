"""Runs that a language model makes, on a server that the operator has registered."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from goldsmith_client.frames import report_frame, results_frame
from goldsmith_client.records import Record
from goldsmith_client.resources import Resource
from goldsmith_client.runs import Run, runs_in


class LanguageModelMethods(Resource):
    def model_servers(self) -> pd.DataFrame:
        """The servers that this project may send its texts to."""
        return results_frame(self.api.pages("runs/servers/"), "name", "url")

    def plan_language_model(
        self,
        server: str,
        model: str,
        *,
        question: str | None = None,
        sample: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> Record:
        """The prompt, the documents and the tokens that `run_language_model` would send. It sends nothing."""
        plan = self.api.post(
            "runs/plan/",
            using={"server": server, "model": model, **settings},
            question=question,
            sample=sample,
        )
        return Record(plan)

    def try_language_model(
        self,
        server: str,
        model: str,
        *,
        question: str | None = None,
        sample: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> pd.DataFrame:
        """The model's replies on a few documents. It makes no run."""
        trial = self.api.post(
            "runs/trial/",
            using={"server": server, "model": model, **settings},
            question=question,
            sample=sample,
        )
        return report_frame(trial, "replies")

    def run_language_model(
        self,
        server: str,
        model: str,
        *,
        name: str | None = None,
        question: str | None = None,
        sample: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> list[Run]:
        """Sends the `sample`, by default all documents, to the server. Gives a run for each question.

        `model` is the server's name for it, and `name` the leaderboard's, if that is to differ. `settings`
        are `instructions`, `temperature`, `max_tokens` and `seed`.
        """
        made = self.api.post(
            "runs/",
            model=name or model,
            using={"server": server, "model": model, **settings},
            question=question,
            sample=sample,
        )
        return runs_in(self.api, made)
