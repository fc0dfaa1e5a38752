"""How an API route answers when its work is a job."""

import re
from collections.abc import Callable
from typing import Any

from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import Problem
from annotation.jobs.models import LONGEST_WAIT, Job
from annotation.jobs.serializers import JobSerializer
from annotation.web.api import refusal_response

PREFER = OpenApiParameter(
    "Prefer",
    location=OpenApiParameter.HEADER,
    description=f"`wait=N` waits up to N seconds (at most {LONGEST_WAIT}) for the result, in place of a job.",
)


def job_response(request: Request, job: Job) -> Response:
    """202 with the job or, if the client chose to wait and it ends in time, the job's own outcome."""
    if wait := re.search(r"\bwait=(\d{1,9})", request.headers.get("Prefer", "")):
        job.wait(int(wait[1]))
        if job.state == Job.State.DONE:
            return Response(job.result, job.status)
        if job.state == Job.State.FAILED:
            return refusal_response([Problem(**problem) for problem in job.errors], job.status or 500)
    return Response(JobSerializer(job).data, 202, headers={"Location": reverse("api:job", args=[job.pk])})


def job_schema(result: Any, *, status: int = 201, **schema: Any) -> Callable[[Any], Any]:
    """`extend_schema` for a handler that returns `job_response`."""
    parameters = [PREFER, *schema.pop("parameters", ())]
    return extend_schema(responses={status: result, 202: JobSerializer}, parameters=parameters, **schema)
