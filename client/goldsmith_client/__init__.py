"""Goldsmith's API from Python, with pandas DataFrames in and out.

`Goldsmith(url, token).project("slug")` is the way in. Without arguments, `Goldsmith()` reads the variables
GOLDSMITH_URL and GOLDSMITH_TOKEN.
"""

from goldsmith_client.client import Goldsmith
from goldsmith_client.corpus import CorpusEstimate
from goldsmith_client.crowd import CrowdLink
from goldsmith_client.errors import (
    Conflict,
    Forbidden,
    GoldsmithError,
    Invalid,
    JobCancelled,
    NotFound,
    Problem,
    Refusal,
    ServerError,
    Unauthorized,
    Unreachable,
)
from goldsmith_client.estimates import Estimate
from goldsmith_client.gold import Gold, Split
from goldsmith_client.guideline import Revision
from goldsmith_client.jobs import Job
from goldsmith_client.project import Project
from goldsmith_client.records import Record
from goldsmith_client.releases import Release
from goldsmith_client.reports import Agreement, Comparison, Ranking
from goldsmith_client.rounds import Round
from goldsmith_client.runs import Run
from goldsmith_client.uploads import prediction_frame

__version__ = "0.2.0"
__all__ = [
    "Agreement",
    "Comparison",
    "Conflict",
    "CorpusEstimate",
    "CrowdLink",
    "Estimate",
    "Forbidden",
    "Gold",
    "Goldsmith",
    "GoldsmithError",
    "Invalid",
    "Job",
    "JobCancelled",
    "NotFound",
    "Problem",
    "Project",
    "Ranking",
    "Record",
    "Refusal",
    "Release",
    "Revision",
    "Round",
    "Run",
    "ServerError",
    "Split",
    "Unauthorized",
    "Unreachable",
    "prediction_frame",
]
