from rest_framework import serializers

from annotation.accounts.models import LONGEST_ADDRESS, validate_address
from annotation.web.schema import Serializer


class AccountEmailSerializer(Serializer):
    address = serializers.CharField(
        source="email",
        max_length=LONGEST_ADDRESS,
        validators=[validate_address],
        allow_blank=True,
        help_text="The confirmed address, or empty. A new one is `pending` until it is confirmed.",
    )
    pending = serializers.CharField(source="pending_email", read_only=True, help_text="Or empty.")
    notices = serializers.BooleanField(source="wants_notices", help_text="Of rounds, replies and alerts.")
    password = serializers.CharField(
        write_only=True,
        required=False,
        trim_whitespace=False,
        help_text="Needed with `address`, if you sign in with a password.",
    )


class ConfirmationSerializer(Serializer):
    secret = serializers.SlugField(help_text="The last part of the link that was mailed.")


class RecipientSerializer(Serializer):
    address = serializers.CharField(max_length=LONGEST_ADDRESS, validators=[validate_address])
