import os

from django.core.wsgi import get_wsgi_application

from config.tuning import tune_process

tune_process()
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()
