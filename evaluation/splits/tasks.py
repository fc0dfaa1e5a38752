from django.db import transaction

from annotation.jobs.attempts import Attempt
from annotation.jobs.tasks import task
from evaluation.gold.queries import get_version
from evaluation.reports.tasks import report
from evaluation.splits import services
from evaluation.splits.balance import SplitBalance, split_balance
from evaluation.splits.queries import get_split
from evaluation.splits.serializers import SplitSerializer
from evaluation.splits.services import SplitDesign


@task("Drawing the split", exclusive=True)
def draw_split(attempt: Attempt, *, design: SplitDesign) -> None:
    split = services.stage_split(attempt, design)
    with transaction.atomic():
        services.publish_split(attempt.member, split)
        message = f"Split {split.number} is drawn. It holds for every gold version."
        attempt.finish(SplitSerializer(split).data, url=split.get_absolute_url(), message=message)


@report("Counting the classes", basis=lambda project, split, gold: "immutable")
def balance(attempt: Attempt, *, split: int, gold: int) -> SplitBalance:
    project = attempt.member.project
    return split_balance(get_split(project, split), get_version(project, gold))
