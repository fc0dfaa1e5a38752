"""What follows once all rows are stored: checks across tables, and computing what a file may not claim."""

import hashlib
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryFile

from annotation.crowd.models import CrowdLink
from annotation.labels.tallies import recount
from annotation.projects.roles import Role
from annotation.rounds.design import FROM_A_ROUND
from annotation.rounds.models import Round
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import gold_values
from evaluation.gold.services import fingerprint
from evaluation.moving.reading import open_zip
from evaluation.moving.staging.stored import StagedProject, require
from evaluation.releases.models import Release
from evaluation.runs.models import Run, RunSource, Score
from evaluation.runs.rescoring import rescore

LARGEST_DIRECTORY_OF_A_RELEASE = 10**7


def steps(staged: StagedProject) -> list[tuple[str, Callable[[], None]]]:
    """Each with what it is about."""
    project = staged.project
    scores = Score.objects.filter(run__project=project).values_list("pk", flat=True)
    return [
        ("the project", partial(_check_project, staged)),
        *((f"round {one.number}", partial(_finish_round, one, staged)) for one in staged.rounds.values()),
        *((f"gold version {one.number}", partial(_finish_gold, one)) for one in staged.versions.values()),
        *((f"release {one.number}", partial(_check_release, one, staged)) for one in project.releases.all()),
        *(("a score", partial(_score_anew, pk)) for pk in scores),
    ]


def _check_project(staged: StagedProject) -> None:
    project, exporter = staged.project, staged.exporter
    require(exporter.role == Role.LEAD and not exporter.removed_at, "Whoever made the file is no lead.")
    require(staged.revisions, "It has no guideline.")
    links = CrowdLink.objects.filter(round__project=project)
    require(not links.filter(consents=None).exists(), "A crowd's link has no text to consent to.")
    require(not project.runs.filter(payload=None).exists(), "A run has no predictions.")
    _check_numbers(staged)


def _check_numbers(staged: StagedProject) -> None:
    """Rounds, gold versions and splits are also referred to by their numbers."""
    project = staged.project
    rounds: list[int] = []
    versions: list[int] = []
    splits: list[int] = []
    for round in staged.rounds.values():
        earlier = [round.requires] if round.requires else []
        earlier += [round.sample.round or 0] if round.sample.source in FROM_A_ROUND else []
        require(all(number < (round.number or 0) for number in earlier), "A round rests on a later one.")
        rounds += earlier
        versions += [*round.shared_gold, *(round.assessment.gold if round.assessment else [])]
    for version in staged.versions.values():
        rounds += version.recipe.rounds if version.recipe else []
    for owners in (project.splits, project.releases):
        versions += [number for numbers in owners.values_list("versions", flat=True) for number in numbers]
    for recipe in (run.recipe for run in staged.runs.values() if run.source == RunSource.LEARNER):
        versions.append(recipe["gold"])
        splits += [] if recipe["split"] is None else [recipe["split"]]
    for numbers, rows in (
        (rounds, project.rounds),
        (versions, project.gold_versions),
        (splits, project.splits),
    ):
        missing = set(numbers).difference(rows.values_list("number", flat=True))
        require(not missing, f"It refers to a {rows.model._meta.verbose_name} that the file doesn't have.")


def _finish_round(round: Round, staged: StagedProject) -> None:
    new = staged.keys(Run).new
    for name in ("by_run", "least_sure_of"):
        if round.sample_json[name] is not None:
            round.sample_json[name] = new(round.sample_json[name])
    for run in round.assistance_json["runs"] if round.assistance_json else []:
        run["id"] = new(run["id"])
    round.save(update_fields=["sample_json", "assistance_json"])
    recount(round)


def _finish_gold(version: GoldVersion) -> None:
    values = gold_values(version.items.all())
    require(version.size == len(values), "Some of its items are missing.")
    fits = version.fingerprint == fingerprint(version.project, values)
    require(fits, "Its fingerprint isn't that of its texts and labels.")
    version.balance = version.consensus.balance(values.values())
    version.save(update_fields=["balance"])


def _score_anew(pk: int) -> None:
    """Loaded only now, with the balance that `_finish_gold` has counted."""
    rescore(Score.objects.get(pk=pk))


def _check_release(release: Release, staged: StagedProject) -> None:
    """What the zip says stays its maker's claim. It must be the one that its checksum names, and no bomb."""
    with TemporaryFile() as file:
        file.writelines(release.content())
        size = file.tell()
        file.seek(0)
        fits = (size, hashlib.file_digest(file, "sha256").hexdigest()) == (release.size, release.sha256)
        require(fits, "Its checksum isn't that of its zip.")
        entries = open_zip(file, LARGEST_DIRECTORY_OF_A_RELEASE).infolist()
        staged.file.check_unpacked(sum(entry.file_size for entry in entries))
