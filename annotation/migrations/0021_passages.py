import django.db.models.deletion
from django.db import migrations, models


def mark_shuffled(apps, schema_editor):
    """A sample of a given size has always come in the order in which it was drawn."""
    rounds = apps.get_model("annotation", "Round")._base_manager.using(schema_editor.connection.alias)
    for pk, sample in list(rounds.values_list("pk", "sample_json")):
        if sample.get("size"):
            rounds.filter(pk=pk).update(order="shuffled")


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0020_replies_and_sides"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="passages",
            field=models.JSONField(default=dict, help_text="Its `PassageSettings`, if it has any."),
        ),
        migrations.AddField(
            model_name="round",
            name="order",
            field=models.CharField(
                choices=[
                    ("shuffled", "At random"),
                    ("reading", "In reading order, text by text"),
                    ("listed", "As they were imported or listed"),
                ],
                default="listed",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="showed_neighbours",
            field=models.BooleanField(default=False, help_text="At some time while it was open."),
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="passage",
                        serialize=False,
                        to="annotation.document",
                    ),
                ),
                (
                    "file",
                    models.BigIntegerField(
                        help_text="Stands for the text: the least primary key of its passages."
                    ),
                ),
                ("rank", models.PositiveIntegerField(help_text="From 0, without gaps.")),
            ],
            options={
                "indexes": [models.Index(fields=["file", "rank"], name="passage_order")],
            },
        ),
        migrations.RunPython(mark_shuffled, migrations.RunPython.noop),
    ]
