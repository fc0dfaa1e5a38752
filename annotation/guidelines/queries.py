from annotation.guidelines.models import Draft, Revision
from annotation.projects.models import Project
from annotation.question_types import Question


def find_question(project: Project, key: str | None = None) -> Question:
    """A question as the newest revision that has it words it. With only one, `key` can be left out."""
    revisions = list(project.revisions.defer("guideline").order_by("-number"))
    return next((r for r in revisions if key in r.questions), revisions[0]).question(key)


def key_mapping(question_key: str, old: Revision, new: Revision) -> dict[str, str]:
    """What each category of an old revision is in a newer one, after merges. Retired ones are absent."""
    keys = {category.key: category.key for category in old.question(question_key).categories}
    later = Revision.objects.filter(project_id=old.project_id, number__gt=old.number, number__lte=new.number)
    for revision in later.defer("guideline"):
        if question := revision.questions.get(question_key):
            merged = {key: category.key for category in question.categories for key in category.merges}
            keys = {original: merged.get(key, key) for original, key in keys.items()}
    alive = {category.key for category in new.question(question_key).categories}
    return {original: key for original, key in keys.items() if key in alive}


def example_ids(project: Project) -> set[str]:
    """The documents that a revision or the draft shows as examples: their answers are given away."""
    stored = [
        *project.revisions.values_list("questions_json", flat=True),
        *Draft.objects.filter(project=project).values_list("questions_json", flat=True),
    ]
    return {
        example["document"]
        for questions in stored
        for question in questions
        for category in question.get("categories", ())
        for example in category.get("examples", ())
        if example.get("document")
    }
