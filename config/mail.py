"""The variables that name a mail server. `docs/mail.md` lists them."""

import re
import sys
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from config import variables

PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
URL = re.compile(r"smtp(\+tls|\+ssl)?://([^\s/?#:]+:[^\s/?#]+@)?([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?/?")
ADDRESS = r"[A-Za-z0-9.'+_-]+@[A-Za-z0-9.-]+"
SENDER = re.compile(rf'"?(?P<name>[^<>"\r\n]*?)"?\s*<(?P<address>{ADDRESS})>|{ADDRESS}')


@dataclass(frozen=True)
class MailServer:
    """An SMTP server, and who Goldsmith is to it."""

    scheme: str
    host: str
    port: int
    username: str
    password: str = field(repr=False)
    sender_name: str
    sender_address: str


def mail_server() -> MailServer | None:
    """No message quotes the URL, which may hold a password."""
    url, sender = variables.text("GOLDSMITH_MAIL_URL"), variables.text("GOLDSMITH_MAIL_FROM")
    if not url and not sender:
        return None
    try:
        parts = urlsplit(url if URL.fullmatch(url) else "")
        host, port = parts.hostname or "", parts.port or PORTS[parts.scheme]
    except (KeyError, ValueError):
        sys.exit(
            "GOLDSMITH_MAIL_URL must be like smtp+tls://USER:PASSWORD@HOST:587, each part URL-encoded. "
            "smtp+tls uses STARTTLS, smtp+ssl uses TLS from the start, and smtp uses none."
        )
    username, password = unquote(parts.username or ""), unquote(parts.password or "")
    if not (username + password).isascii():
        sys.exit("GOLDSMITH_MAIL_URL must be given a user and a password in ASCII.")
    if password and parts.scheme == "smtp" and host not in THIS_MACHINE:
        sys.exit("GOLDSMITH_MAIL_URL must be smtp+tls or smtp+ssl, or its password would travel unencrypted.")
    if not (found := SENDER.fullmatch(sender)):
        sys.exit(f"GOLDSMITH_MAIL_FROM must be like Goldsmith <labels@example.org>, not {sender!r}.")
    if not variables.public_url():
        sys.exit("GOLDSMITH_URL must be set too, for the links in e-mail.")
    name, address = found["name"] or "Goldsmith", found["address"] or sender
    return MailServer(parts.scheme, host, port, username, password, name, address)
