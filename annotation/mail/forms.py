from typing import Any

from django import forms

from annotation.accounts.models import LONGEST_ADDRESS, Account, validate_address
from annotation.mail.services import signs_in_with_password


def address_field(label: str, **options: Any) -> forms.CharField:
    widget = forms.EmailInput({"autocomplete": "email"})
    return forms.CharField(
        label=label, max_length=LONGEST_ADDRESS, validators=[validate_address], widget=widget, **options
    )


class AddressForm(forms.Form):
    address = address_field("E-mail address", required=False)
    password = forms.CharField(
        label="Your password",
        strip=False,
        help_text="It is asked for because whoever reads this address can set a new one.",
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, account: Account, **kwargs: Any) -> None:
        super().__init__(initial={"address": account.pending_email or account.email}, **kwargs)
        if account.email or account.pending_email:
            self.fields["address"].help_text = "To remove your address, leave this empty."
        else:
            self.fields["address"].required = True
        if not signs_in_with_password(account):
            del self.fields["password"]


class ResetForm(forms.Form):
    name = forms.CharField(
        label="Username or e-mail address",
        max_length=LONGEST_ADDRESS,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True}),
    )


class RecipientForm(forms.Form):
    address = address_field("Send a test to")
