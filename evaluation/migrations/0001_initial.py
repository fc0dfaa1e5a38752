import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotation', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Score',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('documents', models.PositiveIntegerField()),
                ('metrics_json', models.TextField(help_text="Text, since PostgreSQL's JSON wouldn't keep their order.")),
            ],
        ),
        migrations.CreateModel(
            name='GoldVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField(help_text='Given when its job publishes it.', null=True)),
                ('question_key', models.CharField(max_length=64)),
                ('recipe_json', models.JSONField(help_text='Null for one that was imported.', null=True)),
                ('file_name', models.CharField(blank=True, help_text='That it was imported from.', max_length=255)),
                ('last_label', models.BigIntegerField(default=0, help_text='Labels with a higher id came after it.')),
                ('size', models.PositiveIntegerField()),
                ('fingerprint', models.CharField(help_text='A digest of its ids, texts and labels.', max_length=64)),
                ('outcomes', models.JSONField(help_text='Its documents by source, and those left out by reason.')),
                ('balance', models.JSONField(help_text='The `name` of each class, and its number of `documents`.')),
                ('reliability', models.JSONField(default=list, help_text="Each `annotator`'s `labels` and `accuracy`.")),
                ('notes', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.batch')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold_versions', to='annotation.project')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.revision')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(max_length=100)),
                ('seed', models.BigIntegerField(null=True)),
                ('kind', models.CharField(choices=[('labels', 'Answers to the question'), ('clusters', 'Clusters that the model found by itself')], default='labels', max_length=10)),
                ('part', models.CharField(blank=True, help_text='Empty for all the folds of a split at once.', max_length=10)),
                ('notes', models.JSONField(default=list, help_text="On what in its file wasn't taken as it stood.")),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('withdrawn_at', models.DateTimeField(null=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
                ('gold', models.ForeignKey(help_text='It was uploaded for.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.goldversion')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='Adjudication',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=64)),
                ('value', models.JSONField(help_text='Null for a decision to discard the document.', null=True)),
                ('reason', models.TextField(blank=True)),
                ('labels', models.JSONField(help_text="What it was made on: each annotator's name and value.")),
                ('basis', models.BigIntegerField(help_text='A digest of those labels, to tell when they have changed.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('undone_at', models.DateTimeField(null=True)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='adjudications', to='annotation.document')),
                ('expert', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='adjudications', to='annotation.project')),
                ('revision', models.ForeignKey(help_text='That of the labels, and so of the value.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.revision')),
            ],
        ),
        migrations.CreateModel(
            name='Details',
            fields=[
                ('score', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='details', serialize=False, to='evaluation.score')),
                ('scorecard', models.BinaryField(help_text='JSON.')),
                ('outcomes', models.BinaryField(help_text='JSON.')),
            ],
        ),
        migrations.AddField(
            model_name='score',
            name='gold',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scores', to='evaluation.goldversion'),
        ),
        migrations.CreateModel(
            name='GoldItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.JSONField()),
                ('source', models.CharField(choices=[('unanimous', 'Unanimous'), ('single', 'One label'), ('majority', 'Vote'), ('dawid_skene', 'Weighted vote'), ('expert', 'Expert'), ('imported', 'Imported')], max_length=20)),
                ('support', models.FloatField(help_text='The share of votes behind it, or its probability.', null=True)),
                ('labels', models.JSONField(default=list, help_text="What it was made from: pairs of an annotator's id and their value.")),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold_items', to='annotation.document')),
                ('version', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='evaluation.goldversion')),
            ],
        ),
        migrations.CreateModel(
            name='Payload',
            fields=[
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='payload', serialize=False, to='evaluation.run')),
                ('documents', models.BinaryField(help_text='Primary keys, ascending, as 64-bit integers.')),
                ('labels', models.BinaryField(help_text='A JSON list.')),
                ('scores', models.BinaryField(help_text='Documents × categories, as 64-bit floats; or nothing.')),
            ],
        ),
        migrations.AddField(
            model_name='score',
            name='run',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scores', to='evaluation.run'),
        ),
        migrations.CreateModel(
            name='Referral',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question_key', models.CharField(max_length=64)),
                ('note', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='referrals', to='annotation.document')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='referrals', to='annotation.project')),
                ('sender', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
            ],
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField(help_text='Given when its job publishes it.', null=True)),
                ('licence', models.CharField(blank=True, choices=[('', 'Not stated'), ('cc-by-4.0', 'CC BY 4.0'), ('cc-by-sa-4.0', 'CC BY-SA 4.0'), ('cc-by-nc-4.0', 'CC BY-NC 4.0'), ('cc-by-nc-sa-4.0', 'CC BY-NC-SA 4.0'), ('cc0-1.0', 'CC0'), ('other', 'Other')], max_length=100)),
                ('withheld', models.PositiveIntegerField(help_text='How many sealed labels it leaves out.')),
                ('methods', models.TextField(help_text='The methods paragraph of its card.')),
                ('size', models.PositiveBigIntegerField(help_text='In bytes.')),
                ('sha256', models.CharField(max_length=64)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('deleted_at', models.DateTimeField(null=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.batch')),
                ('gold', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.goldversion')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='annotation.project')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='ReleaseChunk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('data', models.BinaryField()),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='chunks', to='evaluation.release')),
            ],
        ),
        migrations.CreateModel(
            name='Split',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField(help_text='Given when its job publishes it.', null=True)),
                ('kind', models.CharField(choices=[('holdout', 'Train, dev and test'), ('kfold', 'Folds for cross-validation')], max_length=10)),
                ('parts', models.JSONField(help_text="Each one's `name`, intended `share`, and `size` in that version.")),
                ('seed', models.PositiveIntegerField()),
                ('group_by', models.CharField(blank=True, max_length=200)),
                ('sealed', models.BooleanField(default=False, help_text="Modellers don't get its test labels.")),
                ('test_budget', models.PositiveIntegerField(help_text='Test runs for each modeller, while it is sealed.')),
                ('unsealed_at', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.batch')),
                ('gold', models.ForeignKey(help_text='It was drawn from.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.goldversion')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='splits', to='annotation.project')),
                ('unsealed_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.AddField(
            model_name='run',
            name='split',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.split'),
        ),
        migrations.AddField(
            model_name='release',
            name='split',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.split'),
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('part', models.CharField(max_length=10)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotation.document')),
                ('split', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='evaluation.split')),
            ],
        ),
        migrations.CreateModel(
            name='StoredReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(help_text='A digest of what was asked.', max_length=64, unique=True)),
                ('basis', models.CharField(help_text='A digest of the state that it was computed from.', max_length=64)),
                ('data', models.BinaryField(help_text='JSON.')),
                ('computed_at', models.DateTimeField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reports', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='TestUse',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
                ('score', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.score')),
                ('split', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='test_uses', to='evaluation.split')),
            ],
        ),
        migrations.CreateModel(
            name='CauseTag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question', models.CharField(max_length=64)),
                ('cause', models.CharField(choices=[('slip', 'A slip'), ('unclear', 'Guideline unclear'), ('not_covered', 'Case not covered'), ('ambiguous', 'Truly ambiguous')], max_length=20)),
                ('tagged_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cause_tags', to='annotation.document')),
                ('round', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='cause_tags', to='annotation.round')),
                ('tagged_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.member')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('round', 'question', 'document'), name='one_cause')],
            },
        ),
        migrations.AddConstraint(
            model_name='goldversion',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='gold_number'),
        ),
        migrations.AddConstraint(
            model_name='golditem',
            constraint=models.UniqueConstraint(fields=('version', 'document'), name='gold_item_once'),
        ),
        migrations.AddConstraint(
            model_name='score',
            constraint=models.UniqueConstraint(fields=('run', 'gold'), name='scored_once'),
        ),
        migrations.AddConstraint(
            model_name='split',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='split_number'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='release_number'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('split', 'document'), name='one_part_each'),
        ),
    ]
