from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.accounts.models import Account

LONGEST_CLAIM = 255


class Identity(models.Model):
    """A person at a provider, who may sign in to an account. Only issuer and subject say who it is."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=LONGEST_CLAIM)
    subject = models.CharField(max_length=LONGEST_CLAIM)
    name = models.CharField(max_length=LONGEST_CLAIM, help_text="Only shown, and never compared.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_of_one_account")]

    @property
    def is_usable(self) -> bool:
        """Whether it is at the provider that the installation has now."""
        return settings.OIDC_PROVIDER is not None and self.issuer == settings.OIDC_PROVIDER.issuer
