from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.accounts.access import require_mail, require_operator, signed_in
from annotation.errors import Invalid
from annotation.mail import queries, services
from annotation.mail.queries import MailOutline, Outbox
from annotation.mail.serializers import AccountEmailSerializer, ConfirmationSerializer, RecipientSerializer
from annotation.results import to_json
from annotation.web.api import body_of


class AccountEmail(APIView):
    @extend_schema(responses=AccountEmailSerializer)
    def get(self, request: Request) -> Response:
        """Your e-mail address, and whether you get notices."""
        return Response(AccountEmailSerializer(signed_in(request.user)).data)

    @extend_schema(request=AccountEmailSerializer, responses=AccountEmailSerializer)
    def patch(self, request: Request) -> Response:
        """Turn notices off or on, or change your address. A new address is mailed a link to confirm it."""
        require_mail()
        account, changes = signed_in(request.user), body_of(request, AccountEmailSerializer, partial=True)
        if "email" in changes:
            services.check_password(request._request, account, changes.get("password", ""))
        with transaction.atomic():
            if "email" in changes:
                services.change_address(account, changes["email"])
            if "wants_notices" in changes:
                services.set_notices(account, wanted=changes["wants_notices"])
        return self.get(request)


class AddressConfirmation(APIView):
    @extend_schema(request=ConfirmationSerializer, responses=AccountEmailSerializer)
    def post(self, request: Request) -> Response:
        """Confirm your pending address."""
        require_mail()
        account = signed_in(request.user)
        link = services.address_link(account, **body_of(request, ConfirmationSerializer))
        if link is None:
            raise Invalid("That link is used, expired or not yours.", field="secret", code="expired_link")
        services.confirm_address(account, link)
        return Response(AccountEmailSerializer(account).data)


class OutboxDetail(APIView):
    @extend_schema(responses=Outbox)
    def get(self, request: Request) -> Response:
        """How much mail waits, was sent and has failed, and why. For the operator."""
        require_operator(request.user, "e-mail")
        require_mail()
        return Response(to_json(queries.outbox()))


class MailTest(APIView):
    @extend_schema(request=RecipientSerializer, responses={201: MailOutline})
    def post(self, request: Request) -> Response:
        """Queue a test mail. Its outcome is the outbox's `last_test`. For the operator."""
        require_operator(request.user, "e-mail")
        mail = services.send_test(signed_in(request.user), **body_of(request, RecipientSerializer))
        return Response(to_json(MailOutline.of(mail)), 201)


class MailRetry(APIView):
    @extend_schema(request=None, responses=Outbox)
    def post(self, request: Request) -> Response:
        """Try again now with all mail that has failed. For the operator."""
        require_operator(request.user, "e-mail")
        services.retry_all()
        return Response(to_json(queries.outbox()))
