"""A real SMTP server on loopback. It needs no Django."""

import json
import re
import ssl
import sys
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address
from itertools import count
from pathlib import Path
from threading import Event

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.processes import Program

USER, PASSWORD = "labels@example.org", "p@ss/w+rd"


class Mailbox:
    """Keeps each mail in a file. It refuses `nobody@`, `busy@` and `filter@`, and hangs up on `drop@`."""

    def __init__(self, folder):
        self.folder, self.numbers = Path(folder), count()

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.startswith("drop@"):
            server.transport.close()
        if refusal := {"nobody": "550 No such user", "busy": "451 Try later"}.get(address.partition("@")[0]):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if envelope.rcpt_tos[0].startswith("filter@"):
            return "554 Spam: " + re.search(rb"http\S+", envelope.content)[0].decode()
        draft = self.folder / "draft"
        draft.write_bytes(f"Delivered-To: {', '.join(envelope.rcpt_tos)}\r\n".encode() + envelope.content)
        draft.rename(self.folder / f"{next(self.numbers):06}.eml")
        return "250 OK"

    def take(self):
        """The mail that has come since the last call."""
        paths = sorted(self.folder.glob("*.eml"))
        mails = [message_from_bytes(path.read_bytes(), policy=policy.default) for path in paths]
        for path in paths:
            path.unlink()
        return mails


def link_in(mail):
    """The path of its first link."""
    return re.search(r"https?://[^/\s]+(/\S*)", mail.get_content())[1]


def write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Test mail server")])
    day = timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, (now - day).replace(tzinfo=None))
        .not_valid_after(now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)


class SmtpServer(Program):
    """With the scheme `smtp+tls` it insists on STARTTLS and a password. `smtp+ssl` is TLS from the start."""

    def __init__(self, scheme="smtp"):
        super().__init__()
        self.scheme, self.mailbox, self.certificate = scheme, Mailbox(self.folder), self.folder / "tls.pem"
        write_certificate(self.certificate)

    def start(self):
        arguments = json.dumps([str(self.folder), self.port, self.scheme])
        self.spawn(sys.executable, "-m", "tests.mail_server", arguments, cwd=Path(__file__).parents[1])


def serve(folder, port, scheme):
    def authenticate(server, session, envelope, mechanism, given):
        return AuthResult(success=given == (USER.encode(), PASSWORD.encode()), handled=False)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(Path(folder) / "tls.pem")
    strict = {"require_starttls": True, "auth_required": True, "authenticator": authenticate}
    options = {"smtp+tls": {"tls_context": context, **strict}, "smtp+ssl": {"ssl_context": context}}
    server = Controller(
        Mailbox(folder),
        "127.0.0.1",
        port,
        ready_timeout=120,
        server_hostname="test",
        **options.get(scheme, {}),
    )
    server.start()
    Event().wait()


if __name__ == "__main__":
    serve(*json.loads(sys.argv[1]))
