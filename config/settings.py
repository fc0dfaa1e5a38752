"""One set of settings for a laptop and a server. `docs/deployment.md` lists the variables."""

import re
import sys
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ
from platformdirs import user_data_dir

from config import sign_on, variables
from config.mail import mail_server
from config.tuning import SPARE_THREADS

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries `templates/` and `static/` inside this package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(variables.text("GOLDSMITH_DATA_DIR") or user_data_dir("goldsmith", appauthor=False))
DATA_DIR = DATA_DIR.expanduser().absolute()
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = variables.secret_key(DATA_DIR)
except OSError as error:
    sys.exit(f"{DATA_DIR} can't be the data folder: {error.strerror}. Set GOLDSMITH_DATA_DIR to another.")

DEBUG = variables.switch("GOLDSMITH_DEBUG", False)

PUBLIC_URL = variables.public_url()
PATH_PREFIX = urlsplit(PUBLIC_URL).path  # Such as /goldsmith, or empty. Every route lies under it.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(re.sub(r"\.?(:\d+)?$", "", urlsplit(PUBLIC_URL).netloc))  # Without the port.
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL.removesuffix(PATH_PREFIX)]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [f"^{re.escape(PATH_PREFIX[1:])}/?healthz$"]
    # Whether an institute's other hosts, or the rest of a shared one, speak HTTPS too isn't ours to declare.
    SECURE_HSTS_SECONDS = 0 if PATH_PREFIX else 365 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W005", "security.W021"]

# An application at the host's root may have cookies of Django's usual names, and we would be sent those too.
COOKIE_SUFFIX = PATH_PREFIX.replace("/", "_")
SESSION_COOKIE_NAME = f"sessionid{COOKIE_SUFFIX}"
CSRF_COOKIE_NAME = f"csrftoken{COOKIE_SUFFIX}"

INSTALLED_APPS = [
    "annotation",
    "evaluation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "annotation.web.middleware.PathPrefixMiddleware",
    "annotation.web.middleware.ApiErrorsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.web.middleware.ContentSecurityPolicyMiddleware",
    "annotation.web.middleware.QueryParametersMiddleware",
    "annotation.idempotency.middleware.IdempotencyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotation.web.middleware.SignInRequiredMiddleware",
    "annotation.crowd.middleware.ConfinementMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotation.web.middleware.TimeZoneMiddleware",
    "annotation.web.middleware.RefusalMiddleware",
    "annotation.web.middleware.UnstorableArgumentsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"  # For dates such as 25 Dec 2026.

# Storage

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database_url = variables.database_url()
DATABASES = {
    "default": environ.Env.db_url_config(_database_url)
    if _database_url
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "goldsmith.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["ENGINE"] = "config.sqlite3"
    DATABASES["default"]["OPTIONS"] = {
        "init_command": """
            PRAGMA journal_mode=WAL;
            PRAGMA synchronous=FULL;
            PRAGMA secure_delete=ON;
            PRAGMA cache_size=-32000;
            PRAGMA journal_size_limit=64000000
        """,
        # A transaction that starts as a reader can't wait for the write lock: it fails at once.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    DATABASES["default"]["ENGINE"] = "config.postgresql"

# Each process has its own, so an entry's key must say all that it depends on.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "TIMEOUT": 24 * 3600}}

# Jobs

REDIS_URL = variables.redis_url()
WORKER_THREADS = variables.count("GOLDSMITH_WORKER_THREADS", 3)
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, float | str] = (
    # Without the limits, a request that queues a job would wait for ever for a Redis that doesn't answer.
    {"global_keyprefix": "goldsmith:", "socket_connect_timeout": 1, "socket_timeout": 2, "max_retries": 0}
    if REDIS_URL
    else {"polling_interval": 0.02}
)
CELERY_IMPORTS = ["annotation.jobs.tasks"]
CELERY_TASK_DEFAULT_QUEUE = "goldsmith"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_CONCURRENCY = WORKER_THREADS + SPARE_THREADS + 1  # With one more, no message has to wait.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_POOL = "threads"
# Acknowledgements wait for the next poll, so any limit on prefetching would stall the queue.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

# Accounts

AUTH_USER_MODEL = "annotation.Account"
OIDC_PROVIDER = sign_on.provider()
PASSWORDS_ON = sign_on.passwords_on()
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "home"
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_FAILURE_LIMIT = 10
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True

# E-mail

MAIL_SERVER = mail_server()

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "annotation.web.components",
                "annotation.sign_on.components",
                "evaluation.reports.components",
                "evaluation.model_agreement.components",
                "evaluation.language_models.components",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotation.mail.components.mail_context",
                "annotation.projects.navigation.project_context",
                "annotation.sign_on.components.ways_in",
            ],
        },
    }
]
FORM_RENDERER = "annotation.web.forms.Renderer"
MESSAGE_STORAGE = "annotation.web.middleware.MessageStorage"
STATIC_URL = f"{PATH_PREFIX}/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotation.web.api_policies.AlwaysJSON",
    "DEFAULT_METADATA_CLASS": None,  # The OpenAPI schema describes the routes, not OPTIONS.
    "DEFAULT_PAGINATION_CLASS": "annotation.web.pagination.Pagination",
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "config.schema.Schema",
    "DEFAULT_THROTTLE_CLASSES": ["annotation.web.api_policies.AccountRate"],
    "EXCEPTION_HANDLER": "annotation.web.api.handle_exception",
    "NUM_PROXIES": 0,  # The web server has put a declared proxy's client in REMOTE_ADDR.
}
API_REQUESTS_PER_MINUTE = variables.count("GOLDSMITH_API_RATE", 10_000)
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "Goldsmith",
    "DESCRIPTION": (
        "Make a token on your account's page, and send it as `Authorization: Bearer TOKEN`. "
        "Long work answers 202 with a job, unless you send `Prefer: wait=60`.\n\n"
        "To score a model: find the project in `/projects/`, download a gold version's `items.jsonl` for a "
        "split, post predictions to its `runs/`, and then see its `leaderboard/` and `comparisons/`."
    ),
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "DEFAULT_GENERATOR_CLASS": "config.schema.Generator",
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],
    "SCHEMA_PATH_PREFIX": re.escape(PATH_PREFIX),
    "SCHEMA_PATH_PREFIX_TRIM": True,
    "SERVERS": [{"url": PATH_PREFIX}] if PATH_PREFIX else [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "none", "defaultModelsExpandDepth": -1},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": STATIC_URL + "favicon.svg",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
