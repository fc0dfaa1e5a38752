import re

from annotation.accounts.forms import NewAccountForm
from annotation.accounts.models import Account

LONGEST_PROPOSAL = 140


class UsernameForm(NewAccountForm):
    password = None  # type: ignore[assignment]


def free_username(wanted: str) -> str:
    """A username like `wanted` that nobody has, with a number if need be. Empty if there is none."""
    name = "_".join(re.sub(r"[^\w.@+\s-]", "", Account.normalize_username(wanted)).split())[:LONGEST_PROPOSAL]
    candidates = [name, *(f"{name}{number}" for number in range(2, 10))] if name else []
    return next((each for each in candidates if not Account.objects.named(each)), "")
