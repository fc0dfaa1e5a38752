from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0026_identities"),
    ]

    operations = [
        migrations.AddField(
            model_name="member",
            name="had_account",
            field=models.BooleanField(default=False, help_text="Where the project was moved from."),
        ),
        migrations.AddField(
            model_name="member",
            name="pseudonym_key",
            field=models.CharField(
                blank=True,
                help_text="Their `pseudonym_order` where the project was moved from.",
                max_length=64,
            ),
        ),
    ]
