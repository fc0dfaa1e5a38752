"""Each participant's running totals, so that no page has to read a million labels to show progress."""

from django.db import connection, transaction
from django.db.models import Count, Expression, Max, Min, QuerySet, Sum, Value

from annotation.labels.models import ANSWERED, LATE, ON_GOLD, SKIPPED, UNSURE, VOID, Label
from annotation.projects.models import Member
from annotation.rounds.models import Participant, Round

SUMS = {
    "labels": Count("pk", filter=ANSWERED),
    "checks": Count("pk", filter=ANSWERED & ON_GOLD),
    "skips": Count("pk", filter=SKIPPED),
    "unsure": Count("pk", filter=UNSURE),
    "late": Count("pk", filter=LATE),
    "void": Count("document", filter=VOID, distinct=True),
    "timed": Count("seconds", filter=ANSWERED),
    "seconds": Sum("seconds", filter=ANSWERED, default=0),
    "first_label_at": Min("created_at"),
    "last_label_at": Max("created_at"),
}
ADD = """
    UPDATE annotation_participant SET
        labels = labels + %s, skips = skips + %s, unsure = unsure + %s, late = late + %s,
        timed = timed + %s, seconds = seconds + %s,
        checks = checks + %s, first_label_at = COALESCE(first_label_at, %s), last_label_at = %s
    WHERE id = %s
"""  # In SQL for speed, as in `places`.
SET = f"""
    UPDATE annotation_participant SET {", ".join(f"{name} = %s" for name in SUMS)}
    WHERE round_id = %s AND member_id = %s
"""


def add(participant: Participant, label: Label, *, replaced: Label | None) -> None:
    """Adds a label to the totals, in the transaction that stores it. `replaced` is still marked current."""
    changes = _contribution(label)
    if replaced:
        changes = [new - old for new, old in zip(changes, _contribution(replaced), strict=True)]
    at = connection.ops.adapt_datetimefield_value(label.created_at)
    checks = changes[0] if label.on_gold and not participant.round.practice else 0
    with connection.cursor() as cursor:
        cursor.execute(ADD, [*changes, checks, at, at, participant.pk])


def recount(round: Round, annotator: Member | None = None) -> None:
    """Computes everyone's totals anew, or one annotator's. Nobody else may save a label meanwhile."""
    labels = round.labels.filter(annotator=annotator) if annotator else round.labels.all()
    sums: dict[str, Expression] = {f"_{name}": total for name, total in SUMS.items()}
    if round.practice:
        sums["_checks"] = Value(0)
    adapt = connection.ops.adapt_datetimefield_value
    rows = [
        (*figures, adapt(first), adapt(last), round.pk, member)
        for member, *figures, first, last in labels.values_list("annotator").annotate(**sums)
    ]
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.executemany(SET, rows)


def without_gold(participants: QuerySet[Participant]) -> list[Participant]:
    """The participants, with practice and checks taken out of their counts. Don't save them."""
    found = {(each.round_id, each.member_id): each for each in participants}
    on_gold = Label.objects.on_gold().filter(round__in={round for round, _ in found})
    sums = {f"_{name}": SUMS[name] for name in ("labels", "skips", "unsure", "late")}
    for row in on_gold.values("round", "annotator").annotate(**sums):
        if each := found.get((row["round"], row["annotator"])):
            for name in sums:
                setattr(each, name[1:], getattr(each, name[1:]) - row[name])
    return list(found.values())


def _contribution(label: Label) -> list[float]:
    """What the label adds to each of the totals in `ADD`."""
    answered = label.current and not label.skipped
    seconds = label.seconds if answered else None
    skipped, unsure = label.current and label.skipped, label.current and label.unsure
    return [int(answered), int(skipped), int(unsure), int(label.late), int(seconds is not None), seconds or 0]
