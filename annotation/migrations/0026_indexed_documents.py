from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0025_email_addresses'),
    ]

    operations = [
        migrations.AddField(
            model_name='indexprogress',
            name='documents',
            field=models.BigIntegerField(help_text='How many the batch has, once it is done.', null=True),
        ),
    ]
