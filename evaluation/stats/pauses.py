"""The points at which a long computation can be held up, so that another goes first."""

from collections.abc import Callable

handlers: list[Callable[[], None]] = []
"""A worker adds the function that does the waiting."""


def pause_point() -> None:
    for handler in handlers:
        handler()
