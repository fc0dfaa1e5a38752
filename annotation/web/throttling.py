import time
from typing import Any

from django.conf import settings
from django.core.cache import cache
from rest_framework.throttling import BaseThrottle


class AccountRate(BaseThrottle):
    """Stops a runaway script. It counts, where DRF's throttles copy a list of times on every request."""

    def allow_request(self, request: Any, view: Any) -> bool:
        key = f"requests-{request.user.pk or self.get_ident(request)}-{time.time() // 60}"
        cache.add(key, 0, timeout=120)
        return bool(cache.incr(key) <= settings.API_REQUESTS_PER_MINUTE)

    def wait(self) -> float:
        return 60 - time.time() % 60
