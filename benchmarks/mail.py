"""Times opening a round for 3,000 simulated annotators without and with mail, and then sending their notices.

Run with `python -m benchmarks.mail [ANNOTATORS]`. It uses an SQLite database and an SMTP process of its own.
"""

import sys

from benchmarks.database import in_a_database
from benchmarks.scoring_a_run import timed
from config.mail import MailServer
from tests.mail_server import SmtpServer


def measure(people):
    from django.conf import settings

    from annotation.accounts.models import Account
    from annotation.mail import sweep
    from annotation.projects.models import Member
    from tests.cast import Cast

    cast, names = Cast(), [f"sim-{n}" for n in range(people)]
    cast.add_documents(people)
    accounts = Account.objects.bulk_create(Account(username=n, email=f"{n}@example.org") for n in names)
    Member.objects.bulk_create(Member(project=cast.project, account=a, name=a.username) for a in accounts)
    cast.open_round()  # Loads the code.
    timed("Opening a round without mail", cast.open_round, names)
    with SmtpServer() as smtp:
        settings.MAIL_SERVER = MailServer("smtp", "127.0.0.1", smtp.port, "", "", "Labels", "a@example.org")
        timed("Opening a round with mail", cast.open_round, names)
        sweep.PAUSE_SECONDS = 0
        timed("Sending, without the pause after each mail", sweep.send_due)
        print(f"The server has {len(smtp.mailbox.take()):,} mails.")


if __name__ == "__main__":
    in_a_database(measure, int(sys.argv[1]) if len(sys.argv) > 1 else 3_000)
