"""A line on the terminal that says how far a long call has come."""

import sys
import time
from typing import Self

_DELAY_SECONDS = 1.0


class Progress:
    """It appears only once a call has lasted a while, and is wiped when that ends."""

    def __init__(self, title: str) -> None:
        self._title, self._start, self._width = title, time.monotonic(), 0

    def show(self, fraction: float) -> None:
        if time.monotonic() - self._start >= _DELAY_SECONDS and sys.stderr and sys.stderr.isatty():
            line = f"{self._title}: {fraction:4.0%}"
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
