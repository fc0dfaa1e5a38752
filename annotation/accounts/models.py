import hashlib
import re
import secrets
from datetime import timedelta
from typing import Self, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from annotation.errors import Conflict
from annotation.names import fold

L = TypeVar("L", bound="Link")

LONGEST_ADDRESS = 254


def validate_address(address: str) -> None:
    """Stricter than Django, which allows quoted names, encoded words and IP addresses."""
    if len(address) > LONGEST_ADDRESS or not re.fullmatch(r"[A-Za-z0-9.'+_&/=#~-]+@[^\[\]]+", address):
        raise ValidationError("That isn't an e-mail address.", code="invalid")
    validate_email(address)


class AccountManager(BaseUserManager["Account"]):
    def named(self, username: str) -> "Account | None":
        """The account with this name, ignoring case. A crowd's accounts are never found by name.

        Names are compared in Python: SQLite can't fold “É”, and PostgreSQL takes “ı” for “i”.
        """
        accounts = self.filter(in_crowd=False)
        if exact := accounts.filter(username=username).first():
            return exact
        wanted, names = fold(username), accounts.values_list("pk", "username")
        return self.filter(pk__in=[pk for pk, name in names if fold(name) == wanted]).first()

    def get_by_natural_key(self, username: str | None) -> "Account":
        if account := self.named(username or ""):
            return account
        raise self.model.DoesNotExist


class Account(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    is_operator = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    in_crowd = models.BooleanField(
        default=False, help_text="It was made for one round of a crowd, and no more."
    )
    email = models.EmailField(blank=True, help_text="Only an address that is confirmed to be its owner's.")
    wants_notices = models.BooleanField(default=True, help_text="Of rounds, replies and alerts, by e-mail.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = AccountManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="account_username_in_any_case",
                violation_error_message="That username is taken.",
            )
        ]

    @property
    def pending_email(self) -> str:
        """The address that has been mailed a link to confirm it, if there is one."""
        links = AccountLink.objects.usable().filter(account=self, purpose=AccountLink.Purpose.ADDRESS)
        return links.values_list("email", flat=True).first() or ""


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class LinkQuerySet(models.QuerySet[L]):
    def usable(self) -> Self:
        return self.filter(used_at=None, expires_at__gt=timezone.now())

    def with_secret(self, secret: str) -> Self:
        return self.usable().filter(digest=digest_of(secret))


class Link(models.Model):
    """An address with a secret in it, which expires and works once. Only the secret's digest is stored."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)

    objects = LinkQuerySet.as_manager()

    class Meta:
        abstract = True

    def issue(self, lifetime: timedelta) -> str:
        """Stores the link, and returns its secret."""
        secret = secrets.token_urlsafe(32)
        self.digest = digest_of(secret)
        self.expires_at = timezone.now() + lifetime
        self.save()
        return secret

    def renew(self) -> str:
        """A secret in place of the earlier one, for a link that is mailed some time after it was made."""
        secret = secrets.token_urlsafe(32)
        type(self).objects.filter(pk=self.pk).update(digest=digest_of(secret))
        return secret

    def use(self) -> None:
        if not type(self).objects.usable().filter(pk=self.pk).update(used_at=timezone.now()):
            raise Conflict("This link has been used, or has expired.")


class AccountLink(Link):
    """A link that makes the first account, sets a password, or signs in: once, to the demo, or to a crowd."""

    class Purpose(models.TextChoices):
        FIRST_ACCOUNT = "first_account"
        PASSWORD = "password"
        SIGN_IN = "sign_in"
        DEMO = "demo"
        RETURN = "return"
        ADDRESS = "address"

    purpose = models.CharField(max_length=20, choices=Purpose)
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="links")
    email = models.EmailField(blank=True, help_text="The address that it confirms, if that is its purpose.")
