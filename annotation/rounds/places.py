"""Claiming and filling a round's places. Call everything here in a transaction that holds `round.lock()`.

Every save runs these statements. They are written in SQL, since the ORM takes longer to build them than
the database takes to run them and commit.
"""

from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotation.documents.models import Document
from annotation.documents.queries import erased_documents
from annotation.rounds.assignment import reassign
from annotation.rounds.checks import Schedule
from annotation.rounds.models import FREE, Participant, Round, ShownGold
from annotation.sql import select

CLAIM_LIFETIME = timedelta(minutes=15)

# In this form PostgreSQL probes an index for each candidate, and expects the first to do. From a new round's
# statistics it would plan NOT EXISTS as a scan of all places.
GOLD_NOT_SHOWN = """
    COALESCE((
        SELECT FALSE FROM annotation_showngold AS shown
        WHERE shown.member_id = %(member)s AND shown.document_id = place.document_id
    ), TRUE)
"""
NEW_TO_THE_MEMBER = f"""
    COALESCE((
        SELECT FALSE FROM annotation_label AS label
        WHERE label.round_id = %(round)s AND label.annotator_id = %(member)s
            AND label.document_id = place.document_id AND (label."current" OR label.void)
    ), TRUE) AND COALESCE((
        SELECT FALSE FROM annotation_place AS own
        WHERE own.round_id = %(round)s AND own.document_id = place.document_id AND own.holder_id = %(member)s
    ), TRUE) AND {GOLD_NOT_SHOWN}
"""
RENEW = """
    UPDATE annotation_place SET expires_at = %(until)s
    WHERE round_id = %(round)s AND holder_id = %(member)s AND NOT filled
    RETURNING id
"""
CLAIM = f"""
    UPDATE annotation_place SET holder_id = %(member)s, claimed_at = %(now)s, expires_at = %(until)s
    WHERE id = (
        SELECT id FROM annotation_place AS place
        WHERE round_id = %(round)s AND NOT filled AND {{among}} AND {NEW_TO_THE_MEMBER}
        ORDER BY {{order}} LIMIT 1
    )
    RETURNING "position", document_id, planned_for_id
"""
# Written so that neither database looks for these in the index of holders, where they have no order.
UNHELD = "expires_at IS NULL"
CLAIM_OWN = CLAIM.format(among=f"{UNHELD} AND planned_for_id = %(member)s", order='"position"')
CLAIM_SPARE = [
    CLAIM.format(among=f'{UNHELD} AND "position" {side} %(cursor)s', order='"position"')
    for side in (">=", "<")
]
# A claim outside its holder's share, on a document that they have yet to reach.
CLAIMED_AHEAD = """
    COALESCE(planned_for_id, 0) <> holder_id AND EXISTS (
        SELECT 1 FROM annotation_place AS earlier
        WHERE earlier.round_id = %(round)s AND earlier.holder_id = place.holder_id AND NOT earlier.filled
            AND (earlier.claimed_at, earlier.id) < (place.claimed_at, place.id)
    )
"""
TAKE_OVER = CLAIM.format(
    among=f"holder_id > 0 AND (expires_at < %(now)s OR {CLAIMED_AHEAD})",
    order="COALESCE(planned_for_id = %(member)s, FALSE) DESC, claimed_at DESC",
)
# A crowd is paid by the share, so nobody takes from the share of someone who is still at work.
SPARE = f"""
    ({UNHELD} OR expires_at < %(now)s) AND (planned_for_id IS NULL OR planned_for_id IN (
        SELECT member_id FROM annotation_participant AS owner
        WHERE round_id = %(round)s AND COALESCE(last_label_at, joined_at) < %(long_ago)s AND NOT EXISTS (
            SELECT 1 FROM annotation_place AS held
            WHERE held.round_id = %(round)s AND held.holder_id = owner.member_id AND NOT held.filled
                AND held.expires_at > %(now)s
        )
    ))
"""
CLAIM_UNPLANNED = CLAIM.format(among=f"{UNHELD} AND planned_for_id IS NULL", order='"position"')
CLAIM_ABANDONED = CLAIM.format(among=SPARE, order='"position"')
FOR_A_NEWCOMER = f"""
    SELECT id, document_id FROM annotation_place WHERE round_id = %(round)s AND NOT filled AND {SPARE}
    ORDER BY "position" LIMIT %(most)s
"""
SWAP = """
    UPDATE annotation_place SET planned_for_id = %(owner)s
    WHERE round_id = %(round)s AND document_id = %(document)s AND planned_for_id = %(member)s AND NOT filled
    RETURNING id
"""
HELD_DOCUMENTS = """
    SELECT document.* FROM annotation_place AS place
    JOIN annotation_document AS document ON document.id = place.document_id
    WHERE place.round_id = %s AND place.holder_id = %s AND NOT place.filled
    ORDER BY place.claimed_at, place.id
"""
HELD_WITH_CHECKS = """
    SELECT document.* FROM (
        SELECT document_id, claimed_at, id FROM annotation_place
        WHERE round_id = %s AND holder_id = %s AND NOT filled
        UNION ALL
        SELECT document_id, claimed_at, id FROM annotation_check WHERE participant_id = %s AND waiting
    ) AS held
    JOIN annotation_document AS document ON document.id = held.document_id
    ORDER BY held.claimed_at, held.id
"""
_NEXT_CHECK = f"""(
    SELECT place.document_id FROM annotation_roundgold AS place
    WHERE round_id = %(round)s AND "position" {{}} %(position)s AND {GOLD_NOT_SHOWN} AND COALESCE((
        SELECT FALSE FROM annotation_check
        WHERE participant_id = %(participant_id)s AND document_id = place.document_id
    ), TRUE) AND (
        SELECT NOT sealed AND erased_at IS NULL FROM annotation_document WHERE id = place.document_id
    )
    ORDER BY "position" LIMIT 1
)"""
DEAL = f"""
    INSERT INTO annotation_check (participant_id, document_id, claimed_at, waiting)
    SELECT %(participant_id)s, id, %(now)s, TRUE FROM annotation_document
    WHERE id = COALESCE({_NEXT_CHECK.format(">=")}, {_NEXT_CHECK.format("<")}) AND (%(owed)s OR (
        SELECT id FROM annotation_place AS place
        WHERE round_id = %(round)s AND NOT filled AND {UNHELD} AND {{}} AND {NEW_TO_THE_MEMBER}
        ORDER BY "position" LIMIT 1
    ) IS NOT NULL)
    RETURNING id
"""
# Only while an ordinary document can follow: a check after the round's last would give itself away.
# The exception is one that a crowd's participant is `owed`, to earn their code.
# These are tried in the order of the claims, so that a reply with a check takes about as long as another.
DEAL_CHECK = [
    DEAL.format(among)
    for among in ("planned_for_id = %(member)s", '"position" >= %(cursor)s', '"position" < %(cursor)s')
]
FILL_CHECK = """
    INSERT INTO annotation_check (participant_id, document_id, claimed_at, waiting)
    VALUES (%(participant_id)s, %(document)s, %(now)s, FALSE)
    ON CONFLICT (participant_id, document_id) DO UPDATE SET waiting = FALSE
    RETURNING id
"""
FILL_OWN = f"""
    UPDATE annotation_place AS place SET filled = TRUE
    WHERE round_id = %(round)s AND document_id = %(document)s AND holder_id = %(member)s AND {GOLD_NOT_SHOWN}
    RETURNING id
"""
_FILL_SPARE = f"""
    UPDATE annotation_place SET holder_id = %(member)s, filled = TRUE
    WHERE id = (
        SELECT id FROM annotation_place AS place
        WHERE round_id = %(round)s AND document_id = %(document)s AND NOT filled AND {GOLD_NOT_SHOWN}
            AND ({UNHELD} OR expires_at < %(now)s OR {CLAIMED_AHEAD}) AND {{}}
        ORDER BY {UNHELD} DESC, COALESCE(planned_for_id = %(member)s, FALSE) DESC LIMIT 1
    )
    RETURNING planned_for_id
"""
FILL_SPARE = _FILL_SPARE.format("TRUE")
FILL_SPARE_IN_A_CROWD = _FILL_SPARE.format(f"(COALESCE(planned_for_id = %(member)s, TRUE) OR {SPARE})")
KNOWS_GOLD = "SELECT 1 FROM annotation_showngold WHERE member_id = %(member)s AND document_id = %(document)s"
HELD_BY_OTHERS = f"""
    SELECT id FROM annotation_place AS place
    WHERE round_id = %(round)s AND NOT filled AND holder_id IS NOT NULL AND {NEW_TO_THE_MEMBER} LIMIT 1
"""


def claim(participant: Participant, count: int) -> list[Document]:
    """The participant's next `count` documents: those that they hold, then newly claimed ones."""
    checks = Schedule.of(participant) if participant.round.has_checks else None
    held = len(_run(RENEW, participant)) + (checks.waiting if checks else 0)
    if (room := _room(participant)) is not None:
        count = min(count, room)
        if held > room:  # They have labelled a document that they didn't hold, such as one they had skipped.
            release(participant, keep=room)
    while held < count and ((checks and _deal_check(checks, held)) or _claim_one(participant, idle=not held)):
        held += 1
    who = [participant.round_id, participant.member_id]
    if checks:
        return select(Document, HELD_WITH_CHECKS, [*who, participant.pk])[:count]
    return select(Document, HELD_DOCUMENTS, who)[:count]


def fill(participant: Participant, document: Document) -> bool:
    """Fills a place on the document with the participant's label. Returns False if there is none for it."""
    if _run(FILL_OWN, participant, document=document.pk):
        return True
    if _room(participant) == 0:
        return False
    spare = FILL_SPARE_IN_A_CROWD if participant.round.crowd else FILL_SPARE
    for (owner,) in _run(spare, participant, document=document.pk):
        _swap_places(participant, document.pk, owner)
        return True
    return False


def fill_check(participant: Participant, document: Document, *, adds_a_label: bool) -> bool:
    """As `fill`, for an answer or a skip on a hidden check."""
    if adds_a_label and _room(participant) == 0:
        return False
    return bool(_run(FILL_CHECK, participant, participant_id=participant.pk, document=document.pk))


def free_where_gold_is_known(round: Round) -> None:
    """Takes each document out of the claims and shares of those who were shown its gold, and reassigns it."""
    shown, places = ShownGold.objects.filter(document=OuterRef("document")), round.places.filter(filled=False)
    freed = places.filter(Exists(shown.filter(member=OuterRef("holder")))).update(**FREE)
    if places.filter(Exists(shown.filter(member=OuterRef("planned_for")))).update(planned_for=None) or freed:
        reassign(round)


def give_up_erased(round: Round) -> None:
    """Gives up the unfilled places on erased documents: they count as filled, by nobody."""
    places = round.places.filter(document__in=erased_documents([round.project_id]), filled=False)
    places.update(**FREE | {"filled": True, "planned_for": None})


def free_after_skip(participant: Participant, document: Document) -> None:
    """Frees the participant's place on a document that they skipped, and reassigns it."""
    places = participant.round.places.filter(document=document)
    places.filter(holder=participant.member_id, filled=True).update(planned_for=None, **FREE)
    places.filter(holder=participant.member_id).update(**FREE)
    places.filter(planned_for=participant.member_id).update(planned_for=None)
    reassign(participant.round, document.pk)


def release(participant: Participant, *, keep: int) -> None:
    """Frees all but the first `keep` claims. A claim can always be filled, so none may exceed the cap."""
    claims = participant.claims()
    claims.filter(pk__in=claims.order_by("claimed_at", "pk").values("pk")[keep:]).update(**FREE)


def for_a_newcomer(round: Round, most: int) -> list[tuple[int, int]]:
    """The first places of a crowd's round that are in nobody's share or a leaver's, with their documents."""
    return _run(FOR_A_NEWCOMER, Participant(round=round), most=most)


def knows_gold(participant: Participant, document: Document) -> bool:
    return bool(_run(KNOWS_GOLD, participant, document=document.pk))


def why_no_documents(participant: Participant) -> str:
    """Why `claim` found nothing."""
    if _room(participant) == 0:
        return f"You have reached this round's limit of {participant.round.cap:,} for one annotator."
    if _run(HELD_BY_OTHERS, participant):
        return "Others are on the last documents. Any that they leave come to you."
    if participant.round.places.filter(filled=False).exists():
        return "You have done your part. What is left needs labels from other annotators."
    return "Every document in this round has all its labels."


def _deal_check(checks: Schedule, held: int) -> bool:
    """Gives the participant a check, if one is due and there is one for them."""
    if not checks.is_due(held):
        return False
    participant = checks.participant
    where = {"participant_id": participant.pk, "position": checks.position, "cursor": participant.cursor}
    owed = checks.completes_a_paid_share(held)
    dealt = any(_run(statement, participant, owed=owed, **where) for statement in DEAL_CHECK)
    checks.dealt += dealt
    return dealt


def _claim_one(participant: Participant, *, idle: bool) -> bool:
    """Claims one more place. Returns False if there is none.

    The participant's own share comes first, which balances the pairs. Then comes anyone's, so that nobody is
    waited for. Only someone who is `idle`, holding no document, takes over another's claim.
    """
    if _run(CLAIM_OWN, participant):
        return True
    spare, of_others = CLAIM_SPARE, TAKE_OVER
    if participant.round.crowd:
        spare, of_others = [CLAIM_UNPLANNED], CLAIM_ABANDONED
    # The cursor spares each search the documents that the participant has passed already.
    for statement in [*spare, of_others] if idle else spare:
        for position, document, owner in _run(statement, participant, cursor=participant.cursor):
            _swap_places(participant, document, owner)
            participant.cursor = position
            participant.save(update_fields=["cursor"])
            return True
    return False


def _swap_places(participant: Participant, document: int, owner: int | None) -> None:
    """After taking `owner`'s place on a document, gives them the participant's own. Nobody can fill two."""
    if owner != participant.member_id and _run(SWAP, participant, document=document, owner=owner):
        taken = participant.round.places.filter(document=document, holder=participant.member_id)
        taken.update(planned_for=participant.member_id)


def _room(participant: Participant) -> int | None:
    """`Participant.room`, from the count of labels as it is now."""
    if participant.round.cap is not None:
        participant.refresh_from_db(fields=["labels", "void"])
    return participant.room


def _run(statement: str, participant: Participant, **more: int | None) -> list[tuple[Any, ...]]:
    now, adapt = timezone.now(), connection.ops.adapt_datetimefield_value
    who = {"round": participant.round_id, "member": participant.member_id}
    when = {"now": adapt(now), "until": adapt(now + CLAIM_LIFETIME), "long_ago": adapt(now - CLAIM_LIFETIME)}
    with connection.cursor() as cursor:
        cursor.execute(statement, {**who, **when, **more})
        return list(cursor.fetchall())
