from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.queries import find_account
from annotation.projects import queries, services
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.projects.serializers import (
    InvitationSerializer,
    MemberSerializer,
    NewInvitationSerializer,
    NewMemberSerializer,
    RoleSerializer,
)
from annotation.web.addresses import public_url
from annotation.web.api import body_of


class Members(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The members. Names from imported labels have no `username`."""
        return self.paged(queries.present_members(self.project), MemberSerializer)

    @extend_schema(request=NewMemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request) -> Response:
        """Add an account to the project. If imported labels have its name, it is listed as `NAME (2)`."""
        body = body_of(request, NewMemberSerializer)
        account, imported = find_account(body["username"]), queries.find_member(self.project, body["member"])
        member = services.add_member(self.member, account, body["role"], member=imported)
        return Response(MemberSerializer(member).data, 201)


class MemberDetail(ProjectView):
    needs, even_archived = Permission.MANAGE, True

    @extend_schema(responses=MemberSerializer)
    def get(self, request: Request, name: str) -> Response:
        """One member."""
        member = get_object_or_404(queries.present_members(self.project), name=name)
        return Response(MemberSerializer(member).data)

    @extend_schema(request=RoleSerializer, responses=MemberSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Change a member's role. In an archived project, only to one with fewer rights."""
        member = get_object_or_404(self.project.members.active(), name=name)
        services.change_role(self.member, member, **body_of(request, RoleSerializer))
        return Response(MemberSerializer(member).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Remove a member. Their labels stay."""
        services.remove_member(self.member, get_object_or_404(self.project.members.active(), name=name))
        return Response(status=204)


class Invitations(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The invitations that can still be accepted."""
        return self.paged(queries.open_invitations(self.project), InvitationSerializer)

    @extend_schema(request=InvitationSerializer, responses={201: NewInvitationSerializer})
    def post(self, request: Request) -> Response:
        """Make a link that lets one person join. With `email`, it is mailed there, and you don't see it."""
        body = body_of(request, InvitationSerializer)
        body["member"] = queries.find_member(self.project, body.get("member"))
        invitation, path = services.invite(self.member, **body)
        made = InvitationSerializer(queries.open_invitations(self.project).get(pk=invitation.pk)).data
        return Response({**made, "url": public_url(request, path) if path else None}, 201)


class InvitationDetail(ProjectView):
    needs, even_archived = Permission.MANAGE, True

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke an invitation."""
        invitation = get_object_or_404(queries.open_invitations(self.project), pk=pk)
        services.revoke_invitation(self.member, invitation)
        return Response(status=204)
