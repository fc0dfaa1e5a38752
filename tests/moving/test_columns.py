"""These fail for a new model or field, until someone has decided how it moves. See docs/architecture.md."""

from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints

from django.apps import apps
from django.db import models

from evaluation.moving.columns import LEFT_OUT, RECIPES, TYPES, name_of, project_models, tables, type_of

MOVED = """
    Project Member Activity Batch Document MetadataField Revision Draft
    Round DeletedRound Frame Participant Place RoundGold Suggestion Check ShownGold Label Voiding Review
    CrowdLink Consent CrowdMember Thread Reply ClarificationRead Dismissal CauseTag Adjudication Referral
    GoldVersion GoldItem Omission Split Assignment HandOut Release ReleaseChunk
    Run Payload Training Score TestUse Prompt Completion
"""
KEYS_IN_JSON = {"by_run", "least_sure_of", "id", "prompt_id", "last_completion"}
"""A rule in `staging/` replaces each."""
OTHER_INTEGERS_IN_JSON = """
    round size seed gold documents labels_each blind suggested rounds min_labels revision split not_asked
    folds tested_on max_tokens prompt_tokens completion_tokens abstentions
"""


def test_each_model_of_a_project_is_moved_or_left_out():
    assert {model.__name__ for model in project_models()} - LEFT_OUT == set(MOVED.split())


def test_each_field_in_which_a_key_can_hide_has_a_stated_type():
    hiding = (models.JSONField, models.BinaryField, models.BigIntegerField)
    moved = [field for table in tables() for field in table.fields]
    found = {name_of(field) for field in moved if isinstance(field, hiding) and not field.primary_key}
    assert found - TYPES.keys() == set()
    assert all(type_of(field) is not None for field in moved)


def integers_in(kind, name=""):
    if kind is int:
        yield name
    elif is_dataclass(kind):
        for field in fields(kind):
            yield from integers_in(get_type_hints(kind)[field.name], field.name)
    else:
        for inner in get_args(kind):
            yield from integers_in(inner, name)


def test_each_integer_within_json_is_known_to_be_a_key_or_not():
    kinds = [kind for kind in (*TYPES.values(), *RECIPES.values()) if is_dataclass(kind)]
    found = {name for kind in kinds for name in integers_in(kind)}
    assert found == KEYS_IN_JSON | set(OTHER_INTEGERS_IN_JSON.split())


def test_nothing_is_listed_that_does_not_exist():
    everything = apps.get_models(include_auto_created=True)
    names = {name_of(field) for model in everything for field in model._meta.concrete_fields}
    assert (LEFT_OUT | TYPES.keys()) - names - {model.__name__ for model in everything} == set()
