from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0028_outbox'),
    ]

    operations = [
        migrations.AddField(
            model_name='indexprogress',
            name='documents',
            field=models.BigIntegerField(help_text='How many the batch has, once it is done.', null=True),
        ),
    ]
