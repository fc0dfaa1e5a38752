"""Django's SQLite backend, with a `prefetch_related` that works for any number of rows."""

from django.db.backends.sqlite3 import base, features


class DatabaseFeatures(features.DatabaseFeatures):
    # Without it, Django follows a foreign key with a chain of ORs, and SQLite refuses one of 1,000.
    supports_tuple_lookups = True


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures
