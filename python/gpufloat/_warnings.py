"""What is said where an array alone would pass for the chip's own bits."""

import sys
import warnings


class StandInWarning(UserWarning):
    """The chip's real bits are unknown, and the result only stands in for them."""


def warn_of(stand_in: str | None) -> None:
    """The warning points at the first caller outside this package."""
    if stand_in is None:
        return
    level = 1
    while sys._getframe(level - 1).f_globals.get("__name__", "").startswith("gpufloat."):
        level += 1
    warnings.warn(stand_in, StandInWarning, stacklevel=level)
