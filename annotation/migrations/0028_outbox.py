import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0027_moved_members'),
    ]

    operations = [
        migrations.CreateModel(
            name='ResetRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, help_text='As typed. The worker empties it.', max_length=254)),
                ('origin', models.CharField(db_index=True, help_text='A digest of the network address.', max_length=64)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name='accountlink',
            name='email',
            field=models.EmailField(blank=True, help_text='The address that it confirms, if that is its purpose.', max_length=254),
        ),
        migrations.AddField(
            model_name='invitation',
            name='email',
            field=models.EmailField(blank=True, help_text='Where it is mailed to, until it is accepted or expires.', max_length=254),
        ),
        migrations.AlterField(
            model_name='accountlink',
            name='purpose',
            field=models.CharField(choices=[('first_account', 'First Account'), ('password', 'Password'), ('sign_in', 'Sign In'), ('demo', 'Demo'), ('return', 'Return'), ('address', 'Address')], max_length=20),
        ),
        migrations.CreateModel(
            name='Announcement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topic', models.CharField(help_text='`FINISHED`, or the kind of an alert.', max_length=20)),
                ('last_seen_at', models.DateTimeField(help_text='An alert that begins later is another.', null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, help_text="The same as its mail's.")),
                ('annotator', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
                ('lead', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
                ('round', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.round')),
            ],
        ),
        migrations.CreateModel(
            name='Mail',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('invitation', 'Invitation'), ('confirmation', 'Confirming an address'), ('address_changed', 'Address changed'), ('password', 'Password link'), ('test', 'Test'), ('round_opened', 'Round opened'), ('round_finished', 'Round finished'), ('reply', 'Reply'), ('alert', 'Alert')], max_length=20)),
                ('address', models.EmailField(blank=True, help_text="Only where it isn't the account's or invitation's.", max_length=254)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('sent', 'Sent'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('error', models.TextField(blank=True, help_text='Why the last attempt failed.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now, help_text='No worker takes it before then.')),
                ('account', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mails', to=settings.AUTH_USER_MODEL)),
                ('invitation', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mails', to='annotation.invitation')),
                ('reply', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.reply')),
                ('round', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.round')),
            ],
            options={
                'indexes': [models.Index(fields=['state', 'due_at'], name='mail_due')],
            },
        ),
    ]
