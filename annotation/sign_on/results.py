from dataclasses import dataclass


@dataclass(frozen=True)
class Claims:
    """What the provider has said about someone who signed on."""

    issuer: str
    subject: str
    name: str
    """What they would know this identity by: usually an e-mail address."""
    username: str
    """A proposal, which may be empty or taken."""
    verified_email: str


@dataclass(frozen=True)
class Purpose:
    """Why someone was sent to the provider."""

    next: str
    """The path to go on to. If it is an invitation or the first account's link, it admits a newcomer."""
    link_to: int | None = None
    """The account that wants to link an identity."""
