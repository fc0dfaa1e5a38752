from annotation.accounts.models import AccountLink
from annotation.management.commands import password_link


class Command(password_link.Command):
    help = "Prints a link that signs someone in, without password or provider. It works once, within a day."
    purpose = AccountLink.Purpose.SIGN_IN
