"""What is said where an array alone would pass for the chip's own bits."""

import warnings


class StandInWarning(UserWarning):
    """The chip's real bits are unknown, and the result only stands in for them."""


def warn_of(stand_in: str | None) -> None:
    """The warning points at the caller of the public function that calls this.

    That function is wrapped by `takes_tensors`.
    """
    if stand_in is not None:
        warnings.warn(stand_in, StandInWarning, stacklevel=4)
