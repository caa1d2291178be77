"""Arrays of any shape and layout, as the flat runs that the native half takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._types import Array

# Enough for several threads, and little beside a large array.
_BUFFER_BYTES = 1 << 23


def chunks(
    inputs: Sequence[Array], outputs: Sequence[Array | None], dtypes: Sequence[np.dtype[Any]]
) -> np.nditer:
    """Broadcasts the arrays, and allocates the outputs that are None.

    Arrays that are contiguous already go through whole and in place, and others by way of buffers.
    """
    # NumPy's stubs misspell "contig".
    read: Any = ["readonly", "contig", "aligned"]
    write: Any = ["writeonly", "allocate", "contig", "aligned"]
    return np.nditer(
        [*inputs, *outputs],
        ["external_loop", "buffered", "grow_inner", "zerosize_ok", "copy_if_overlap"],
        [read] * len(inputs) + [write] * len(outputs),
        dtypes,
        buffersize=_BUFFER_BYTES // sum(dtype.itemsize for dtype in dtypes),
    )
