import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

from config.tuning import tune_process

tune_process()

# Never a developer's own installation.
os.environ["GOLDSMITH_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="goldsmith-tests-")
os.environ.pop("GOLDSMITH_URL", None)
if os.environ.get("REDIS_URL"):
    # A Redis database for each test process, or its worker would take the others' messages.
    number = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) + 1
    os.environ["REDIS_URL"] = urlsplit(os.environ["REDIS_URL"])._replace(path=f"/{number}").geturl()
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client indexes the static files anew.

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file and not memory, so that threads and processes share it as they do in earnest.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["TEST"] = {"NAME": f"goldsmith_test_{os.getpid()}"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
