from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.jobs.models import Job
from annotation.jobs.queries import check_result, jobs_of, with_small_results
from annotation.jobs.responses import job_response
from annotation.jobs.serializers import JobSerializer, ListedJobSerializer
from annotation.jobs.tasks import cancel, retry


class JobList(ListAPIView[Job]):
    """Your jobs of the last week, newest first."""

    serializer_class = ListedJobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        jobs = jobs_of(self.request.user).select_related("project", "account")
        return jobs.defer("result").order_by("-created_at")

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return with_small_results(super().paginate_queryset(queryset) or [])


class JobDetail(RetrieveAPIView[Job]):
    """One of your jobs. When it is done, `result` holds what the route that started it gives."""

    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return jobs_of(self.request.user)

    def get_object(self) -> Job:
        check_result(job := super().get_object())
        return job


class JobRetry(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Start again a job that was cancelled, or failed through no fault of its input."""
        job = get_object_or_404(jobs_of(request.user), pk=pk)
        retry(job)
        return job_response(request, job)


class JobCancel(APIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Cancel a job. It has a `finished_at` once its worker has stopped, and cleared up.

        A job that has ended, or a deletion that has begun, gives 409.
        """
        job = get_object_or_404(jobs_of(request.user), pk=pk)
        cancel(job)
        return Response(JobSerializer(job).data)
