from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.accounts import queries, services
from annotation.accounts.access import require_operator, signed_in
from annotation.accounts.models import Account, AccountLink
from annotation.accounts.serializers import AccountSerializer, NewTokenSerializer, TokenSerializer
from annotation.results import to_json
from annotation.web.addresses import public_url
from annotation.web.api import body_of


class Me(APIView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """The account that the token belongs to."""
        return Response(AccountSerializer(signed_in(request.user)).data)


class Tokens(ListAPIView[Any]):
    """Your API tokens."""

    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[Any]:
        return queries.tokens_of(signed_in(self.request.user))

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token. It lasts until it is revoked, unless `days` says otherwise."""
        token, secret = services.issue_token(signed_in(request.user), **body_of(request, TokenSerializer))
        token.secret = secret
        return Response(NewTokenSerializer(token).data, 201)


class TokenDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, key: str) -> Response:
        """Revoke one of your tokens."""
        get_object_or_404(queries.tokens_of(signed_in(request.user)), token_key=key).delete()
        return Response(status=204)


class Accounts(ListAPIView[Account]):
    """All accounts. For the operator."""

    serializer_class = AccountSerializer

    def get_queryset(self) -> QuerySet[Account]:
        require_operator(self.request.user)
        return queries.all_accounts()


class AccountDetail(APIView):
    @extend_schema(request=AccountSerializer, responses=AccountSerializer)
    def patch(self, request: Request, username: str) -> Response:
        """Switch an account off, or on again. For the operator."""
        require_operator(request.user)
        account = get_object_or_404(queries.all_accounts(), username=username)
        changes = body_of(request, AccountSerializer, partial=True)
        services.set_active(account, active=changes.get("is_active", account.is_active))
        return Response(AccountSerializer(account).data)


@dataclass(frozen=True)
class OneTimeLink:
    url: str
    """It works once, within a day."""


def _issue_link(request: Request, username: str, purpose: AccountLink.Purpose) -> Response:
    require_operator(request.user)
    path = services.issue_link(purpose, get_object_or_404(queries.all_accounts(), username=username))
    return Response(to_json(OneTimeLink(public_url(request, path))), 201)


class PasswordLinks(APIView):
    @extend_schema(request=None, responses={201: OneTimeLink})
    def post(self, request: Request, username: str) -> Response:
        """A link with which the account's owner sets a new password. For the operator."""
        return _issue_link(request, username, AccountLink.Purpose.PASSWORD)


class SignInLinks(APIView):
    @extend_schema(request=None, responses={201: OneTimeLink})
    def post(self, request: Request, username: str) -> Response:
        """A link that signs the account's owner in, without password or provider. For the operator."""
        return _issue_link(request, username, AccountLink.Purpose.SIGN_IN)
