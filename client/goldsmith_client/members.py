"""A project's people, and their questions."""

import pandas as pd

from goldsmith_client.frames import results_frame
from goldsmith_client.records import Record
from goldsmith_client.resources import Resource
from goldsmith_client.values import segment


class MemberMethods(Resource):
    def members(self) -> pd.DataFrame:
        """Everyone in the project, with their `name` and `role`."""
        return results_frame(self.api.pages("members/"))

    def add_member(self, username: str, role: str, *, member: str | None = None) -> Record:
        """Adds an existing account as `lead`, `expert`, `annotator` or `modeller`.

        `member` is a name in imported labels, which become the account's.
        """
        return Record(self.api.post("members/", username=username, role=role, member=member))

    def set_role(self, name: str, role: str) -> Record:
        """Gives a member another role."""
        return Record(self.api.patch(f"members/{segment(name)}/", role=role))

    def remove_member(self, name: str) -> None:
        """Takes someone out of the project. Their labels stay."""
        self.api.delete(f"members/{segment(name)}/")

    def invitations(self) -> pd.DataFrame:
        """The invitations that are open."""
        return results_frame(self.api.pages("invitations/"), "id", "role", "note", "expires_at")

    def invite(
        self, role: str, *, note: str | None = None, member: str | None = None, email: str | None = None
    ) -> Record:
        """Makes a link for one person, whom `note` names. Only this result has its `url`.

        With `email`, the server mails the link instead, and `url` is None.
        """
        return Record(self.api.post("invitations/", role=role, note=note, member=member, email=email))

    def revoke_invitation(self, id: int) -> None:
        """Makes an invitation's link useless."""
        self.api.delete(f"invitations/{segment(id)}/")

    def threads(self, state: str | None = None) -> pd.DataFrame:
        """Annotators' questions with their replies: all, or those `waiting`, `answered` or `resolved`."""
        threads = self.api.pages("threads/", state=state)
        return results_frame(threads, "id", "author", "round", "document", "text", "state", "replies")

    def reply(self, thread: int, text: str, *, clarifies: bool | None = None) -> Record:
        """Answers an annotator's question. If it `clarifies`, everyone in the round sees it."""
        return Record(self.api.post(f"threads/{segment(thread)}/replies/", text=text, clarifies=clarifies))

    def resolve(self, thread: int) -> Record:
        """Marks an annotator's question as settled."""
        return Record(self.api.post(f"threads/{segment(thread)}/resolve/"))
