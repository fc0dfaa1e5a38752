from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.accounts.access import require_operator, signed_in
from annotation.accounts.models import Account
from annotation.accounts.queries import all_accounts
from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.web.api import body_of, validated
from evaluation.erasure import queries, requests, serializers
from evaluation.erasure.results import (
    AccountErasure,
    DocumentErasure,
    ErasurePreview,
    PersonChoices,
    PersonErasure,
)


class ErasureView(ProjectView):
    needs, even_archived = Permission.MANAGE, True

    def person(self, name: str, **choices: Any) -> queries.Person:
        return queries.Person(queries.find_person(self.member, name), PersonChoices(**choices))


class PersonPreview(ErasureView):
    @extend_schema(request=serializers.PersonToEraseSerializer, responses=ErasurePreview[PersonErasure])
    def post(self, request: Request) -> Response:
        """What erasing a person would touch. It changes nothing."""
        person = self.person(**body_of(request, serializers.PersonToEraseSerializer))
        return Response(to_json(requests.preview_person(self.member, person)))


class ErasePerson(ErasureView):
    @job_schema(PersonErasure, status=200, request=serializers.ConfirmedPersonSerializer)
    def post(self, request: Request) -> Response:
        """Erase a person from the project, for good. Their account stays, unless they came with a crowd."""
        body = body_of(request, serializers.ConfirmedPersonSerializer)
        confirm = body.pop("confirm")
        return job_response(
            request, requests.start_erasing_person(self.member, self.person(**body), confirm=confirm)
        )


class DocumentsPreview(ErasureView):
    @extend_schema(request=serializers.DocumentsToEraseSerializer, responses=ErasurePreview[DocumentErasure])
    def post(self, request: Request) -> Response:
        """What erasing documents would touch. It changes nothing."""
        texts = queries.find_texts(self.member, **body_of(request, serializers.DocumentsToEraseSerializer))
        return Response(to_json(requests.preview_documents(self.member, texts)))


class EraseDocuments(ErasureView):
    @job_schema(DocumentErasure, status=200, request=serializers.ConfirmedDocumentsSerializer)
    def post(self, request: Request) -> Response:
        """Erase documents' texts everywhere in the project, for good. Their labels and gold stay."""
        body = body_of(request, serializers.ConfirmedDocumentsSerializer)
        confirm = body.pop("confirm")
        texts = queries.find_texts(self.member, **body)
        return job_response(request, requests.start_erasing_documents(self.member, texts, confirm=confirm))


class EraseAccount(APIView):
    def account(self, request: Request, username: str) -> Account:
        require_operator(request.user)
        return get_object_or_404(all_accounts(), username=username)

    @extend_schema(parameters=[serializers.PersonChoicesSerializer], responses=ErasurePreview[AccountErasure])
    def get(self, request: Request, username: str) -> Response:
        """What erasing an account would touch. For the operator."""
        account = self.account(request, username)
        choices = PersonChoices(**validated(serializers.PersonChoicesSerializer, request.query_params.dict()))
        return Response(to_json(requests.preview_account(signed_in(request.user), account, choices)))

    @job_schema(AccountErasure, status=200, request=serializers.ConfirmedAccountSerializer)
    def post(self, request: Request, username: str) -> Response:
        """Erase an account, and its owner from every project, for good. For the operator."""
        account = self.account(request, username)
        body = body_of(request, serializers.ConfirmedAccountSerializer)
        choices = PersonChoices(body.pop("labels"), body.pop("mentions"))
        return job_response(
            request, requests.start_erasing_account(signed_in(request.user), account, choices, **body)
        )
