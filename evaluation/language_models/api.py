from collections.abc import Iterator
from typing import Any

import msgspec
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.accounts.access import require_operator
from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.rounds.design import Sample
from annotation.web.api import body_of, validated
from annotation.web.downloads import TABLE_RESPONSES, TABLE_SUFFIX, table_download
from annotation.web.pagination import PAGING, ResultPage, page_response, result_page
from evaluation.language_models import queries, results, serializers, servers, services, tasks
from evaluation.language_models.recipes import Using
from evaluation.runs.makers import RunMaker, register
from evaluation.runs.models import RunSource
from evaluation.runs.orders import RunOrder
from evaluation.runs.predictions import PredictionFilter, ReadableRun
from evaluation.runs.queries import get_run

register(
    RunMaker(
        key="server",
        title="Language model",
        page="language_models:new",
        using=serializers.LanguageModelSerializer,
        start=tasks.start,
        needs=Permission.MANAGE,
        source=RunSource.LANGUAGE_MODEL,
        panel="language_models/panel.html",
    )
)


class OperatorView(APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        require_operator(request.user, "model servers")


class Servers(OperatorView):
    @extend_schema(parameters=PAGING, responses=ResultPage[results.ServerDetails])
    def get(self, request: Request) -> Response:
        """The servers of language models. For the operator."""
        return page_response(
            request, queries.all_servers().prefetch_related("projects"), queries.server_details
        )

    @extend_schema(request=serializers.NewServerSerializer, responses={201: results.ServerDetails})
    def post(self, request: Request) -> Response:
        """Register a server that speaks OpenAI's chat API. Leads can then send it texts. For the operator."""
        server = servers.register_server(**body_of(request, serializers.NewServerSerializer))
        return Response(to_json(queries.server_details(server)), 201)


class ServerDetail(OperatorView):
    @extend_schema(request=serializers.ServerSettingsSerializer, responses=results.ServerDetails)
    def patch(self, request: Request, name: str) -> Response:
        """Change a server's settings. For another address, register another server. For the operator."""
        server = get_object_or_404(queries.all_servers(), name=name)
        server = servers.change_server(server, **body_of(request, serializers.ServerSettingsSerializer))
        return Response(to_json(queries.server_details(server)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Remove a server and its key. Its jobs stop, and its runs stay. For the operator."""
        get_object_or_404(queries.all_servers(), name=name).delete()
        return Response(status=204)


class ProjectServers(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(parameters=PAGING, responses=ResultPage[results.ServerSummary])
    def get(self, request: Request) -> Response:
        """The servers of language models that this project may use."""
        return page_response(request, queries.servers_for(self.project), queries.server_summary)


def _ordered(request: Request) -> tuple[RunOrder, dict[str, Any]]:
    given = body_of(request, serializers.PlanSerializer)
    sample = msgspec.convert(given.get("sample", {}), Sample)
    return RunOrder(given["model"], given["question"], sample), given["using"]


class RunPlan(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(request=serializers.PlanSerializer, responses=results.Plan)
    def post(self, request: Request) -> Response:
        """What a run by a language model would send: the prompt, where to, and how much. Nothing is sent."""
        order, using = _ordered(request)
        model_job = services.ModelJob.of(self.member, order, Using(**using))
        return Response(to_json(services.plan(self.member, model_job)))


class RunTrial(ProjectView):
    needs = Permission.MANAGE

    @job_schema(results.Trial, status=200, request=serializers.PlanSerializer)
    def post(self, request: Request) -> Response:
        """Try a language model on ten of the documents. It makes no run."""
        order, using = _ordered(request)
        return job_response(request, tasks.start_trial(self.member, order, **using))


class RunPromptDetail(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(responses=results.RunPrompt)
    def get(self, request: Request, pk: int) -> Response:
        """The prompt, model and settings of a run by a language model, and why it abstained."""
        return Response(to_json(queries.run_prompt(get_run(self.project, pk))))


class RunReplies(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(parameters=[serializers.RepliesQuery, *PAGING], responses=ResultPage[results.ModelReply])
    def get(self, request: Request, pk: int) -> Response:
        """What the language model wrote about each document, but for those that you have yet to label."""
        readable = ReadableRun(self.member, get_run(self.project, pk))
        places = readable.find(PredictionFilter(**validated(serializers.RepliesQuery, request.query_params)))

        def present(page: list[int]) -> Iterator[results.ModelReply]:
            return (reply for _, reply in queries.run_replies(readable.run, readable.documents[page]))

        return Response(to_json(result_page(request, places, present)))


class RepliesFile(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(parameters=[TABLE_SUFFIX, serializers.RepliesQuery], responses=TABLE_RESPONSES)
    def get(self, request: Request, pk: int, suffix: str) -> StreamingHttpResponse:
        """Each reply, with the run's `label`, or the `reason` that it has none."""
        readable = ReadableRun(self.member, get_run(self.project, pk))
        if readable.blind:
            raise readable.blind
        places = readable.find(PredictionFilter(**validated(serializers.RepliesQuery, request.query_params)))
        key, replies = (
            readable.run.question_key,
            queries.run_replies(readable.run, readable.documents[places]),
        )
        rows = (
            (
                one.id,
                one.answers.get(key),
                one.abstentions[key].reason.value if key in one.abstentions else None,
                one.reply,
                one.swapped,
                one.prompt_tokens,
                one.completion_tokens,
            )
            for _, one in replies
        )
        columns = ["id", "label", "reason", "reply", "swapped", "prompt_tokens", "completion_tokens"]
        return table_download(f"run-{pk}-replies", suffix, columns, rows)
