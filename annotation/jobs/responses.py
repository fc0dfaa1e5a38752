"""The responses of API routes whose work is a job."""

from collections.abc import Callable
from typing import Any
from urllib.request import parse_http_list

from django.http import JsonResponse
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.idempotency.middleware import store_interim_response
from annotation.jobs.models import LONGEST_WAIT, Job
from annotation.jobs.serializers import JobSerializer
from annotation.web.api import refusal_body

PREFER = OpenApiParameter(
    "Prefer",
    location=OpenApiParameter.HEADER,
    description=f"`wait=N` waits up to N seconds (at most {LONGEST_WAIT}) for the result, in place of a job.",
)


def job_response(request: Request, job: Job) -> Response:
    """202 with the job or, if the client chose to wait and it ends in time, the job's own outcome."""
    location = {"Location": reverse("api:job", args=[job.pk])}
    store_interim_response(
        request, lambda: JsonResponse(JobSerializer(job).data, status=202, headers=location), job.project_id
    )
    if (seconds := preferred_wait(request.headers.get("Prefer", ""))) is not None:
        job.wait(seconds)
        if job.state == Job.State.DONE:
            return Response(job.shown_result, job.status)
        if job.finished or job.cancelled:
            return Response(refusal_body(job.problems), job.status or 500)
    return Response(JobSerializer(job).data, 202, headers=location)


def preferred_wait(header: str) -> float | None:
    """The seconds of the first `wait` in a `Prefer` header, read as in RFC 7240, section 2."""
    for preference in parse_http_list(header):
        name, _, value = preference.partition(";")[0].partition("=")
        if name.strip().lower() == "wait":
            seconds = value.strip().strip('"')
            return float(seconds) if seconds.isascii() and seconds.isdigit() else None
    return None


def job_schema(result: Any, *, status: int = 201, **schema: Any) -> Callable[[Any], Any]:
    """`extend_schema` for a handler that returns `job_response`."""
    parameters = [PREFER, *schema.pop("parameters", ())]
    return extend_schema(responses={status: result, 202: JobSerializer}, parameters=parameters, **schema)
