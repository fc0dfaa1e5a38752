"""The tables start empty. The worker fills them, and creates PostgreSQL's index."""

import django.db.models.deletion
from django.db import migrations, models

ADD = "INSERT INTO search_index (rowid, text) VALUES (new.document_id, new.text);"
REMOVE = "INSERT INTO search_index (search_index, rowid, text) VALUES ('delete', old.document_id, old.text);"
TRIGGERS = {"insert": ADD, "delete": REMOVE, "update": f"{REMOVE} {ADD}"}


def create_index(apps, editor):
    if editor.connection.vendor == "sqlite":
        editor.execute(
            "CREATE VIRTUAL TABLE search_index USING fts5(text, content=annotation_searchtext, "
            "content_rowid=document_id, tokenize='trigram case_sensitive 1', detail=none, columnsize=0)"
        )
        for event, body in TRIGGERS.items():
            editor.execute(
                f"CREATE TRIGGER search_{event} AFTER {event} ON annotation_searchtext BEGIN {body} END"
            )


def drop_index(apps, editor):
    if editor.connection.vendor == "sqlite":
        for event in TRIGGERS:
            editor.execute(f"DROP TRIGGER search_{event}")
        editor.execute("DROP TABLE search_index")


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0012_file_names_and_metadata_versions"),
    ]

    operations = [
        migrations.CreateModel(
            name="IndexProgress",
            fields=[
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="index_progress",
                        serialize=False,
                        to="annotation.batch",
                    ),
                ),
                ("last_document", models.BigIntegerField(default=0)),
                ("done", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.document",
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.AlterField(
            model_name="round",
            name="for_disagreement",
            field=models.BooleanField(
                default=False, help_text="Its documents were chosen by earlier answers, such as disputes."
            ),
        ),
        migrations.RunPython(create_index, drop_index),
    ]
