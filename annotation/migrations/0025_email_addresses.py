from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0024_frames"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="email",
            field=models.EmailField(
                blank=True, help_text="Only an address that is confirmed to be its owner's.", max_length=254
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="wants_notices",
            field=models.BooleanField(default=True, help_text="Of rounds, replies and alerts, by e-mail."),
        ),
    ]
