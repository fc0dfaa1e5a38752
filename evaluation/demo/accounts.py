"""The demo's accounts. None has a password, and the names that begin with `sim-` are programs."""

from django.db.models import QuerySet

from annotation.accounts.models import Account
from annotation.accounts.queries import tokens_of
from annotation.accounts.services import create_account
from annotation.errors import Conflict, quote
from annotation.projects.models import Project
from annotation.projects.roles import Role

LEAD = "demo-lead"
VISITOR = "demo-annotator"
EXPERT = "sim-expert"
MODELLER = "sim-modeller"
HAWK, DOVE, OWL, HARE = "sim-hawk", "sim-dove", "sim-owl", "sim-hare"

ROLES = {
    LEAD: Role.LEAD,
    EXPERT: Role.EXPERT,
    MODELLER: Role.MODELLER,
    **dict.fromkeys([VISITOR, HAWK, DOVE, OWL, HARE], Role.ANNOTATOR),
}
ELSEWHERE = "Set GOLDSMITH_DATA_DIR to an empty folder, and the demo will go there."


def demo_accounts(installed: QuerySet[Project]) -> dict[str, Account]:
    """The accounts by username, made where they are missing. `installed` are the demo's projects."""
    accounts = {}
    for username in ROLES:
        account = Account.objects.filter(username__iexact=username).first() or create_account(username)
        if _in_use(account) and not account.memberships.filter(project__in=installed).exists():
            raise Conflict(f"The demo needs the username {quote(username)}, which is taken. {ELSEWHERE}")
        accounts[username] = account
    return accounts


def _in_use(account: Account) -> bool:
    owned = (tokens_of(account), account.memberships, account.identities)
    return account.has_usable_password() or any(rows.exists() for rows in owned)
