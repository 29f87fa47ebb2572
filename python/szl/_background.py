"""Only a main thread that runs Python hears of Ctrl-C, so another makes the long native calls."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

_SECONDS_BETWEEN_LOOKS = 0.5

T = TypeVar("T")


def in_background(function: Callable[..., T], *arguments: object) -> Future[T]:
    future: Future[T] = Future()

    def call() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as failure:
            future.set_exception(failure)

    Thread(target=call, daemon=True).start()
    return future


def outcome(future: Future[T], meanwhile: Callable[[], None] = lambda: None) -> T:
    while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
        meanwhile()
    return future.result()


def interruptibly(function: Callable[..., T], *arguments: object) -> T:
    """After Ctrl-C the call runs on to its end, and its result is dropped."""
    return outcome(in_background(function, *arguments))
