import atexit
import os
import shutil
import tempfile

from config.tuning import tune_process

tune_process()

# Never a developer's own installation.
os.environ["GOLDSMITH_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="goldsmith-tests-")
os.environ.pop("GOLDSMITH_MAIL_FROM", None)
os.environ.pop("GOLDSMITH_MAIL_URL", None)
os.environ.pop("GOLDSMITH_URL", None)
os.environ.pop("REDIS_URL", None)
os.environ.pop("GOLDSMITH_PASSWORDS", None)
for _name in [name for name in os.environ if name.startswith("GOLDSMITH_OIDC_")]:
    del os.environ[_name]
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client indexes the static files anew.

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file and not memory, so that threads and processes share it as they do in earnest.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["TEST"] = {"NAME": f"goldsmith_test_{os.getpid()}"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
