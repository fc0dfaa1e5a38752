from rest_framework import serializers

from annotation.accounts.models import validate_address
from annotation.projects.models import Activity, Invitation, Member
from annotation.projects.roles import Role
from annotation.web.schema import Serializer


class RoleSerializer(Serializer):
    role = serializers.ChoiceField(Role.choices)


class NewMemberSerializer(RoleSerializer):
    username = serializers.CharField(help_text="Of an existing account. Invite someone who has none.")
    member = serializers.CharField(
        default=None, allow_null=True, help_text="A name from imported labels, which become the account's."
    )


class MemberSerializer(serializers.ModelSerializer[Member]):
    username = serializers.CharField(source="account.username", allow_null=True)

    class Meta:
        model = Member
        fields = ["name", "username", "role", "created_at"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    author = serializers.CharField(read_only=True)
    member = serializers.CharField(
        required=False, allow_null=True, help_text="A name from imported labels, which become the invitee's."
    )
    email = serializers.CharField(
        required=False,
        allow_blank=True,
        validators=[validate_address],
        help_text="The address to mail it to, if the installation has a mail server.",
    )
    delivery = serializers.CharField(
        read_only=True, allow_null=True, help_text="Of its mail: `waiting`, `sent` or `failed`."
    )

    class Meta:
        model = Invitation
        read_only_fields = ["id", "created_at", "expires_at"]
        fields = [*read_only_fields, "author", "role", "note", "member", "email", "delivery"]
        extra_kwargs = {
            "note": {"help_text": "Whom it is for. They are offered this name as their username."}
        }


class NewInvitationSerializer(InvitationSerializer):
    url = serializers.URLField(allow_null=True, help_text="Shown this once. Null if it is mailed.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "url"]


class ActivitySerializer(serializers.ModelSerializer[Activity]):
    author = serializers.CharField(source="member")

    class Meta:
        model = Activity
        fields = ["author", "action", "created_at"]
