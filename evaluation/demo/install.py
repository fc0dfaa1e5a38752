from collections.abc import Callable

from annotation.accounts.models import Account


def install_demo(say: Callable[[str], object]) -> dict[str, Account]:
    return {}
